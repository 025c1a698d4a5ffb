# Trains a new version each month, if anything new is recorded, and leaves promotion to a person. For a duration
# model, copy this job with the args [duration, retrain, NAME, --no-promote].
apiVersion: batch/v1
kind: CronJob
metadata:
  name: bidwright-retraining
spec:
  schedule: "0 3 1 * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      activeDeadlineSeconds: 7200
      template:
        metadata:
          labels: {app.kubernetes.io/name: bidwright, app.kubernetes.io/component: retraining}
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: retraining
              image: bidwright-training
              args: [selector, train, --no-promote]
              env:
                - name: BIDWRIGHT_DATABASE_URL
                  valueFrom:
                    secretKeyRef: {name: bidwright, key: database-url}
                - {name: OMP_NUM_THREADS, value: "2"}
              resources:
                requests: {cpu: "2", memory: 1Gi}
                limits: {memory: 4Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: tmp, mountPath: /tmp}
          volumes:
            - {name: tmp, emptyDir: {}}

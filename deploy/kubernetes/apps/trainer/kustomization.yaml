# Takes its work from the database, so nothing calls it. Each replica runs one training at a time.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../app]
nameSuffix: -trainer
labels:
  - pairs: {app.kubernetes.io/component: trainer}
    includeSelectors: true
images:
  - {name: bidwright, newName: bidwright-training}
replicas:
  - {name: bidwright, count: 1}
patches:
  - target: {kind: Deployment}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value: {requests: {cpu: "1", memory: 3Gi}, limits: {memory: 4Gi}}
  - target: {kind: Service|HorizontalPodAutoscaler|PodDisruptionBudget}
    patch: |
      $patch: delete
      kind: any
      metadata: {name: any}

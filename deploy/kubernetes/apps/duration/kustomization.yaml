apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../app]
nameSuffix: -duration
labels:
  - pairs: {app.kubernetes.io/component: duration}
    includeSelectors: true

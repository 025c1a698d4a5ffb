apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../app]
nameSuffix: -contractor-bfpm
labels:
  - pairs: {app.kubernetes.io/component: contractor-bfpm}
    includeSelectors: true

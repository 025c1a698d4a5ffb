apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../app]
nameSuffix: -workbench
labels:
  - pairs: {app.kubernetes.io/component: workbench}
    includeSelectors: true

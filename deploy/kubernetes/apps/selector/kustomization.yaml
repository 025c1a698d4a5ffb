apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../app]
nameSuffix: -selector
labels:
  - pairs: {app.kubernetes.io/component: selector}
    includeSelectors: true

apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../app]
nameSuffix: -gateway
labels:
  - pairs: {app.kubernetes.io/component: gateway}
    includeSelectors: true

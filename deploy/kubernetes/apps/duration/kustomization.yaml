apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../app]
nameSuffix: -duration
labels:
  - pairs: {app.kubernetes.io/component: duration}
    includeSelectors: true
patches:
  - target: {kind: Deployment}
    # An import of 100,000 projects, which is the most, takes about 1 GiB.
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/resources/limits/memory
        value: 2Gi

# Create the secrets `bidwright` and `bidwright-tls` first: see docs/operator.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: bidwright

resources:
  - apps/gateway
  - apps/selector
  - apps/contractor-bfpm
  - apps/duration
  - apps/workbench
  - apps/trainer
  - ingress.yaml
  - network-policy.yaml
  - retraining.yaml

images:
  - {name: bidwright, newName: registry.example.org/bidwright, newTag: 0.3.0}
  - {name: bidwright-training, newName: registry.example.org/bidwright-training, newTag: 0.3.0}

configMapGenerator:
  - name: bidwright-settings
    literals:
      - BIDWRIGHT_SELECTOR_URL=http://bidwright-selector:8000
      - BIDWRIGHT_CONTRACTOR_BFPM_URL=http://bidwright-contractor-bfpm:8000
      - BIDWRIGHT_DURATION_URL=http://bidwright-duration:8000
      - BIDWRIGHT_WORKBENCH_URL=http://bidwright-workbench:8000
      # A pod keeps answering this long after SIGTERM, while the cluster stops sending to it.
      - BIDWRIGHT_DRAIN_SECONDS=5

patches:
  - target: {kind: Deployment, name: bidwright-(selector|duration|workbench|trainer)}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: BIDWRIGHT_DATABASE_URL, valueFrom: {secretKeyRef: {name: bidwright, key: database-url}}}
  # The prefix is the Ingress's path.
  - target: {kind: Deployment, name: bidwright-(gateway|workbench)}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: BIDWRIGHT_ROOT_PATH, value: /bidwright}
  # Any proxy is trusted because the network policy lets no other caller in.
  - target: {kind: Deployment, name: bidwright-gateway}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: BIDWRIGHT_TRUSTED_PROXIES, value: "*"}

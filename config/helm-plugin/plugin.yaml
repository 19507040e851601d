# Lets Helm 4 run `stile post-render`, which must be on the PATH. docs/gitops.md says how to use it.
apiVersion: v1
type: postrenderer/v1
name: stile
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: ${HELM_PLUGIN_DIR}/post-render.sh

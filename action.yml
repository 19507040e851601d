name: Stile
description: Lints Kubernetes admission policies, runs their tests, and annotates the manifests that they would deny.
inputs:
  policies:
    description: The file or folder of the policies.
    required: true
  tests:
    description: A file or folder of suites to run.
  manifests:
    description: A file or folder of manifests to run the policies on.
  namespace:
    description: The namespace of the objects and policies that name none.
    default: default
runs:
  using: composite
  steps:
    # Through the environment, so that no input is read as a script.
    - run: '"$GITHUB_ACTION_PATH/hack/action.sh"'
      shell: bash
      env:
        POLICIES: ${{ inputs.policies }}
        TESTS: ${{ inputs.tests }}
        MANIFESTS: ${{ inputs.manifests }}
        NAMESPACE: ${{ inputs.namespace }}

# Both need `stile` on the PATH. They read whole folders, since an instance and its template may be in two files.
- id: stile-lint
  name: stile lint
  description: Checks Kubernetes admission policies for errors and traps.
  entry: stile lint
  args: [policies]
  language: system
  types_or: [yaml, json]
  pass_filenames: false
- id: stile-test
  name: stile test
  description: Runs the suites that test Kubernetes admission policies.
  entry: stile test
  language: system
  types_or: [yaml, json]
  pass_filenames: false

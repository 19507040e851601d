name: text stays in a scalar of any style
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [CREATE]
      match: [{select: $.kind, matchValue: Pod}]
      patch:
        - op: add
          path: /spec/containers/-
          value: |
            {{- $text := .Target.metadata.annotations.text }}
            name: x
            workingDir: {{ $text }}
            command: [{{ $text }}, --flag={{ $text }}, '{{ $text }}', "{{ $text }}"]
            args:
              - |-
                before {{ $text }} after
              - >-
                {{ $text }}
                folded
              - !!str {{ $text }}
            # {{ $text }}
            env: [{name: A, value: {{ $text }}}]
resource: {"metadata": {"annotations": {"text": "a\"b'c\\n, tty: true} #d\nstdin: true\n"}}}
has:
  /spec/containers/2: {"name": "x", "workingDir": "a\"b'c\\n, tty: true} #d\nstdin: true\n", "command": ["a\"b'c\\n, tty: true} #d\nstdin: true\n", "--flag=a\"b'c\\n, tty: true} #d\nstdin: true\n", "a\"b'c\\n, tty: true} #d\nstdin: true\n", "a\"b'c\\n, tty: true} #d\nstdin: true\n"], "args": ["before a\"b'c\\n, tty: true} #d\nstdin: true\n after", "a\"b'c\\n, tty: true} #d\nstdin: true\n folded", "a\"b'c\\n, tty: true} #d\nstdin: true\n"], "env": [{"name": "A", "value": "a\"b'c\\n, tty: true} #d\nstdin: true\n"}]}
---
name: text stays in its scalar through functions, while what the author wrote in them is YAML
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [CREATE]
      match: [{select: $.kind, matchValue: Pod}]
      patch:
        - op: add
          path: /spec/containers/-
          value: |
            {{- $text := .Target.metadata.annotations.text }}
            {{- define "dir" }}workingDir: {{ . }}{{ end }}
            {{ printf "name: x\nimage: %s" $text }}
            {{ template "dir" (dict "k" $text).k }}
            {{ cat "terminationMessagePath:" ($text | b64enc | b64dec | upper) }}
            command: [{{ splitList "#" $text | join ", " }}]
            args: {{ .Target.metadata.annotations.absent | default "[one, two]" }}
            env: [{name: A, value: {{ regexReplaceAll "(?s)^a(.*)" $text "z${1}" }}}]
resource: {"metadata": {"annotations": {"text": "a\"b'c\\n, tty: true} #d\nstdin: true\n"}}}
has:
  /spec/containers/2: {"name": "x", "image": "a\"b'c\\n, tty: true} #d\nstdin: true\n", "workingDir": "a\"b'c\\n, tty: true} #d\nstdin: true\n", "terminationMessagePath": "A\"B'C\\N, TTY: TRUE} #D\nSTDIN: TRUE\n", "command": ["a\"b'c\\n, tty: true} ", "d\nstdin: true\n"], "args": ["one", "two"], "env": [{"name": "A", "value": "z\"b'c\\n, tty: true} #d\nstdin: true\n"}]}
---
name: a key stays one key, and is not retyped
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [CREATE]
      match: [{select: $.kind, matchValue: Pod}]
      patch:
        - op: add
          path: /spec/nodeSelector
          value: |
            {{- range $key, $value := .Target.metadata.annotations }}
            {{ $value }}: {{ $key }}
            {{- end }}
resource: {"metadata": {"annotations": {"one": "a: b\nc", "two": "1.10", "on": "<<"}}}
has:
  /spec/nodeSelector: {"a: b\nc": "one", "1.10": "two", "<<": "on"}
---
name: encoded text is syntax where a node starts, and text inside a scalar
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [CREATE]
      match: [{select: $.kind, matchValue: Pod}]
      patch:
        - op: add
          path: /spec/containers/-
          value: |
            {{- $text := .Target.metadata.annotations.text }}
            name: x
            {{ quote "image" }}: {{ quote $text }}
            workingDir: {{ squote $text }}
            command: [{{ printf "%q" $text }}, '{{ toJson $text }}', --json={{ toJson $text }}, {{ toJson $text | squote }}]
            args: [first, {{ list $text "last" | toJson | trimAll "[]" }}, "{{ js $text }}", "{{ $text | replace "\"" "\\\"" }}"]
            env: {{ list (dict "name" "A" "value" $text) | toPrettyJson | nindent 2 }}
resource: {"metadata": {"annotations": {"text": "a\"b'c\\n, tty: true} #d\nstdin: true\n"}}}
has:
  /spec/containers/2: {"name": "x", "image": "a\"b'c\\n, tty: true} #d\nstdin: true\n", "workingDir": "a\"b'c\\n, tty: true} #d\nstdin: true\n", "command": ["a\"b'c\\n, tty: true} #d\nstdin: true\n", "\"a\\\"b'c\\\\n, tty: true} #d\\nstdin: true\\n\"", "--json=\"a\\\"b'c\\\\n, tty: true} #d\\nstdin: true\\n\"", "\"a\\\"b'c\\\\n, tty: true} #d\\nstdin: true\\n\""], "args": ["first", "a\"b'c\\n, tty: true} #d\nstdin: true\n", "last", "a\"b'c\\n, tty: true} #d\nstdin: true\n", "a\"b'c\\n, tty: true} #d\nstdin: true\n"], "env": [{"name": "A", "value": "a\"b'c\\n, tty: true} #d\nstdin: true\n"}]}
---
name: indented text fills a block scalar
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [CREATE]
      match: [{select: $.kind, matchValue: Pod}]
      patch:
        - op: add
          path: /metadata/annotations/copy
          value: |
            |
            {{ .Target.metadata.annotations.text | indent 2 }}
resource: {"metadata": {"annotations": {"text": "  a: 1\n\nb # c\n"}}}
has:
  /metadata/annotations/copy: "  a: 1\n\nb # c\n"
---
name: text that is all of a map or a list is YAML, which cannot reach past its place
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [CREATE]
      match: [{select: $.kind, matchValue: Pod}]
      patch:
        - op: add
          path: /spec/containers/-
          value: |
            {{- $notes := .Target.metadata.annotations }}
            name: x
            args: {{ $notes.args }}
            resources:
              {{- $notes.resources | nindent 2 }}
            securityContext: {{ $notes.context }}
resource: {"metadata": {"annotations": {"args": "[1.10, on]", "resources": "limits:\n  cpu: 2", "context": "runAsUser: 5\nimage: other"}}}
has:
  /spec/containers/2: {"name": "x", "args": ["1.10", "on"], "resources": {"limits": {"cpu": 2}}, "securityContext": {"runAsUser": 5, "image": "other"}}
---
name: text takes the type of its place, at any depth
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [CREATE]
      match: [{select: $.kind, matchValue: Pod}]
      patch:
        - op: add
          path: /spec/containers/-
          value: |
            {{- $notes := .Target.metadata.annotations }}
            name: x
            tty: {{ $notes.flag }}
            ports: [{name: {{ $notes.port }}, containerPort: {{ $notes.port }}}]
            env:
              - {name: A, value: {{ $notes.flag }}}
              - {name: B, value: 1.{{ $notes.port }}}
              - {name: C, value: {{ $notes.absent | default "1.10" }}}
              - {name: D, value: {{ len $notes }}}
              - name: E
                value: {{ $notes.empty }}
            args: [{{ join ", " list }}]
        - op: add
          path: /metadata/labels/empty
          value: |
            {{ .Target.metadata.annotations.empty }}
        - op: add
          path: /metadata/annotations/whole
          value: |
            {{ .Target.metadata.annotations.map }}
        - op: add
          path: /spec/nodeSelector
          value: |
            {{ .Target.metadata.annotations.map }}
resource: {"metadata": {"annotations": {"flag": "no", "port": "80", "empty": "", "map": "{v: 1.10} # c"}}}
has:
  /spec/containers/2: {"name": "x", "tty": false, "ports": [{"name": "80", "containerPort": 80}], "env": [{"name": "A", "value": "no"}, {"name": "B", "value": "1.80"}, {"name": "C", "value": "1.10"}, {"name": "D", "value": "4"}, {"name": "E", "value": ""}], "args": []}
  /metadata/labels/empty: ""
  /metadata/annotations/whole: "{v: 1.10} # c"
  /spec/nodeSelector: {"v": "1.10"}
---
name: in a custom resource, text stays in its scalar and only metadata is known to take strings
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [CREATE]
      match: [{select: $.kind, matchValue: Widget}]
      patch:
        - op: add
          path: /spec/own
          value: |
            {{- $notes := .Target.metadata.annotations }}
            note: {{ $notes.text }}
            count: {{ $notes.count }}
            list: {{ $notes.list }}
            notAList: {{ $notes.list }} and more
        - op: add
          path: /metadata/labels/count
          value: |
            {{ .Target.metadata.annotations.count }}
resource: {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"annotations": {"text": "a\"b'c\\n, tty: true} #d\nstdin: true\n", "count": "010", "list": "[a]"}}}
has:
  /spec/own: {"note": "a\"b'c\\n, tty: true} #d\nstdin: true\n", "count": 8, "list": ["a"], "notAList": "[a] and more"}
  /metadata/labels/count: "010"
---
name: text cannot add members beside those of the author
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [CREATE]
      match: [{select: $.kind, matchValue: Pod}]
      patch:
        - op: add
          path: /spec/containers/-
          value: |
            name: x
            {{ .Target.metadata.annotations.text }}
            image: own
resource: {"metadata": {"annotations": {"text": "tty: true"}}}
patch: []
warns: the result is not YAML
---
name: whole numbers are written as digits
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [CREATE]
      match: [{select: $.kind, matchValue: Pod}]
      patch:
        - op: add
          path: /metadata/annotations/ids
          value: |
            {{ $id := .Target.spec.securityContext.fsGroup }}{{ $id }} {{ toString $id }} {{ printf "%v" $id }} {{ addf $id 1 }} {{ list $id }}
resource: {"spec": {"securityContext": {"fsGroup": 2000000}}}
has:
  /metadata/annotations/ids: "2000000 2000000 2000000 2000001 [2000000]"
---
name: kinitiras copies text as a value, never through YAML
policies:
  - kind: ClusterOverridePolicy
    spec:
      overrideRules:
        - overriders:
            template: {type: labels, operation: add, path: version, valueRef: {from: current, path: /metadata/annotations/version}}
        - overriders:
            cue: |
              object: _ @tag(object)
              patches: [{op: "add", path: "/metadata/annotations/copy", value: "<\(object.metadata.annotations.text)>"}]
resource: {metadata: {annotations: {version: '1.10', text: "a\", b: \\n\n#c"}}}
has: {/metadata/labels/version: '1.10', /metadata/annotations/copy: "<a\", b: \\n\n#c>"}

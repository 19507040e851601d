# What is said of an HTTP call before it is made. No case here makes one: the rules with a URL are for DELETE, or do not load.
name: a host that is not listed is warned of
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - targetOperations: [DELETE]
          template:
            type: condition
            condition:
              cond: Exist
              dataRef: {from: http, path: body.a, http: {url: 'https://api.example/{{metadata.name}}'}}
patch: []
warns: run Stile with --allow-http-host api.example:443
---
name: a listed host draws no warning
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - targetOperations: [DELETE]
          template:
            type: condition
            condition:
              cond: Exist
              dataRef: {from: http, path: /header/Etag/0, http: {url: 'https://api.example?name={{metadata.name}}', method: POST, body: {a: 1}, params: {b: c}, auth: {staticToken: t}}}
flags: --allow-http-host api.example
patch: []
---
name: an OverridePolicy needs the list for tenants
policies:
  - kind: OverridePolicy
    spec:
      overrideRules:
        - {targetOperations: [DELETE], overriders: {template: {type: labels, path: a, valueRef: {from: http, path: body.a, http: {url: 'https://api.example/'}}}}}
flags: --allow-http-host api.example
patch: []
warns: --allow-tenant-http-host api.example:443
---
name: the host of authUrl must be listed too
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - targetOperations: [DELETE]
          template:
            type: condition
            condition:
              cond: Exist
              dataRef: {from: http, path: body.a, http: {url: 'https://api.example/', auth: {authUrl: 'https://login.example/'}}}
flags: --allow-http-host api.example
patch: []
warns: --allow-http-host login.example:443
---
name: auth with no token is warned of
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - targetOperations: [DELETE]
          template:
            type: condition
            condition:
              cond: Exist
              dataRef: {from: http, path: body.a, http: {url: 'https://api.example/', auth: {username: ada}}}
patch: []
warns: 'http.auth: has no staticToken, authUrl or token, so every call fails'
---
name: a path that is not into the body, header or trailer is warned of
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - targetOperations: [DELETE]
          template:
            type: condition
            condition:
              cond: Exist
              dataRef: {from: http, path: items, http: {url: 'https://api.example/'}}
patch: []
warns: 'dataRef.path: finds nothing: a path into a reply starts with body, header or trailer [no-effect]'
---
name: a reference from http needs its block
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: Exist, dataRef: {from: http, path: body.a}}}}]}
invalid: 'dataRef.http: is required'
---
name: a call needs a URL
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: Exist, dataRef: {from: http, path: body.a, http: {method: GET}}}}}]}
invalid: 'dataRef.http.url: is required'
---
name: the method is GET or POST
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{template: {type: condition, condition: {cond: Exist, dataRef: {from: http, path: body.a, http: {method: PUT}}}}}]}
invalid: 'dataRef.http.method: must be one of GET, POST'
---
name: a header must be one that can be sent
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - targetOperations: [DELETE]
          template:
            type: condition
            condition:
              cond: Exist
              dataRef: {from: http, path: body.a, http: {url: 'https://api.example/', header: {two words: x}}}
invalid: 'http.header[two words]: cannot be sent as a header'
---
name: expireDuration must be a duration
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - targetOperations: [DELETE]
          template:
            type: condition
            condition:
              cond: Exist
              dataRef: {from: http, path: body.a, http: {url: 'https://api.example/', auth: {authUrl: 'https://api.example/', expireDuration: soon}}}
invalid: 'http.auth.expireDuration: must be a duration'
---
name: the call of a program needs a method
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'processing: http: {}, validate: valid: true'}]}}]
denied: '`processing.http.method` is missing'
---
name: the call of a program needs a URL
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'processing: http: method: "GET", validate: valid: true'}]}}]
denied: '`processing.http.url` is missing'
---
name: the headers of a program's call are strings
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'processing: http: request: header: {a: "x", b: 1}, validate: valid: true'}]}}]
denied: '`processing.http.request.header` must be a struct of strings'
---
name: the authority of a program's call is a string
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{cue: 'processing: http: tls_config: ca: true, validate: valid: true'}]}}]
denied: '`processing.http.tls_config.ca` must be a string'
---
name: a program that describes no call for this object makes none
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{cue: 'object: _, processing: {if object.kind == "Job" {http: {}}}, validate: {valid: false, reason: "no call"}'}]}
denied: 'p0: no call'
---
name: the trailer of a program's call is warned of
policies:
  - kind: ClusterValidatePolicy
    spec: {validateRules: [{targetOperations: [DELETE], cue: 'processing: http: request: trailer: a: "b", validate: valid: true'}]}
patch: []
warns: '`request.trailer` is never sent'

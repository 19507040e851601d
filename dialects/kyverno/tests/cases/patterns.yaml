# A `pattern` holds the examples that match, and an `anyPattern` those that do not: it denies only if each fails.
name: text matches with its wildcards
rules: [{validate: {pattern: {t: {a: web, b: 'w?b', c: 'a*c', d: '*', e: '?*', f: '*'}}}}]
resource: {t: {a: web, b: web, c: a/b/c, d: '', e: 0, f: {a: b}}}
patch: []
---
name: a star needs a value, a question mark needs a character, and case matters
rules: [{validate: {anyPattern: [{t: {absent: '*'}}, {t: {empty: '?*'}}, {t: {absent: '?*'}}, {t: {a: 'web?'}}, {t: {a: we}}, {t: {a: Web}}]}}]
resource: {t: {a: web, empty: ''}}
denied: rule r0[5] failed at path /t/a/
---
name: or, and and not combine, and and binds tighter
rules: [{validate: {pattern: {t: {a: 'db | web', b: 'w* & *b', c: '!db', d: '!*:latest & *:*', e: 'web | db & x', f: '<1 | >5 & <9'}}}}]
resource: {t: {a: web, b: web, c: web, d: 'a:1', e: web, f: 7}}
patch: []
---
name: or, and and not fail where they should
rules: [{validate: {anyPattern: [{t: {a: 'db | cache'}}, {t: {a: 'w* & *x'}}, {t: {a: '!w*'}}, {t: {b: '!7'}}, {t: {b: '<1 | >5 & <7'}}]}}]
resource: {t: {a: web, b: 7}}
denied: rule r0[4] failed at path /t/b/
---
name: comparisons hold for numbers, quantities and durations
rules: [{validate: {pattern: {t: {a: '>=2', b: '<=2', c: '> 1.5', d: '<1Gi', e: '>=0.5', f: '>1h', g: 1Gi, h: 1h, i: '>-3'}}}}]
resource: {t: {a: 2, b: '2', c: 1.75, d: 1G, e: 500m, f: 1h1s, g: 1024Mi, h: 60m0s, i: -2}}
patch: []
codes: [difference]
---
name: a comparison fails at its bound, past it, and for a word
rules: [{validate: {anyPattern: [{t: {a: '>2'}}, {t: {a: '<2'}}, {t: {a: '>=3'}}, {t: {b: '<=1G'}}, {t: {c: '<1h'}}, {t: {d: '>1'}}, {t: {d: '<z'}}]}}]
resource: {t: {a: 2, b: 1Gi, c: 2h, d: web}}
denied: rule r0[6] failed at path /t/d/
codes: [difference]
---
name: a range includes its ends, and a negated one leaves them out
rules: [{validate: {pattern: {t: {a: 1-3, b: 1-3, c: 1h-2h, d: 128Mi-1Gi, e: '1!-3', f: '1!-3', g: '-5--1'}}}}]
resource: {t: {a: 1, b: 3, c: 1h30m, d: 512Mi, e: 0, f: 4, g: -3}}
patch: []
---
name: a value outside a range fails, as does one inside a negated range
rules: [{validate: {anyPattern: [{t: {a: 4-9}}, {t: {a: 1-2}}, {t: {a: '1!-3'}}, {t: {a: '3!-9'}}, {t: {b: 1h-2h}}]}}]
resource: {t: {a: 3, b: 3h}}
denied: rule r0[4] failed at path /t/b/
---
name: booleans, numbers and null match their own values
rules: [{validate: {pattern: {t: {a: true, b: 'false', c: 3, d: 1.5, e: 3, f: '3', g: 2.0, absent: null}}}}]
resource: {t: {a: true, b: false, c: 3, d: 1.5, e: '3', f: 3, g: 2}}
patch: []
---
name: a boolean does not match its text, and no scalar matches another value
rules: [{validate: {anyPattern: [{t: {text: false}}, {t: {flag: false}}, {t: {absent: true}}, {t: {count: 4}}, {t: {count: 3.5}}, {t: {text: 0}}, {t: {count: null}}, {t: {text: null}}]}}]
resource: {t: {text: 'false', flag: true, count: 3}}
denied: rule r0[7] failed at path /t/text/
---
name: a map or a list in a pattern needs one in the object
rules: [{validate: {anyPattern: [{t: {text: {a: b}}}, {t: {text: [a]}}, {t: {map: [{a: b}]}}, {t: {list: {a: b}}}, {t: {map: b}}, {t: {absent: {=(a): b}}}, {t: {absent: [{a: b}]}}]}}]
resource: {t: {text: a, map: {a: b}, list: [{a: b}]}}
denied: rule r0[6] failed at path /t/absent/
---
name: each item of a list of scalars must match
rules: [{validate: {anyPattern: [{t: ['a*']}, {t: 'a*'}]}}]
resource: {t: [a1, b1]}
denied: rule r0[1] failed at path /t/
---
name: an empty list in the object has no item that fails
rules: [{validate: {pattern: {t: [{a: b}], u: [a]}}}]
resource: {t: [], u: []}
patch: []
---
name: the path of a failure leads through nested lists
rules: [{validate: {pattern: {spec: {containers: [{=(ports): [{containerPort: '>1024'}]}]}}}}]
resource: {spec: {containers: [{name: a}, {name: b, ports: [{containerPort: 8080}, {containerPort: 80}]}]}}
denied: rule r0 failed at path /spec/containers/1/ports/1/containerPort/
---
name: an equality anchor passes if its key is absent or matches
rules: [{validate: {pattern: {=(metadata): {=(name): web}, spec: {=(hostNetwork): false, =(volumes): [{name: a}]}}}}]
patch: []
---
name: an equality anchor fails if its key is there with another value
rules: [{validate: {pattern: {spec: {=(hostNetwork): false}}}}]
resource: {spec: {hostNetwork: true}}
denied: rule r0 failed at path /spec/hostNetwork/
---
name: a negation anchor passes while its key is absent
rules: [{validate: {pattern: {spec: {volumes: [{X(hostPath): 'null'}]}}}}]
resource: {spec: {volumes: [{name: a, emptyDir: {}}]}}
patch: []
---
name: a negation anchor fails whatever the value is
rules: [{validate: {pattern: {spec: {volumes: [{X(hostPath): 'null'}]}}}}]
resource: {spec: {volumes: [{name: a, emptyDir: {}}, {name: b, hostPath: {path: /}}]}}
denied: rule r0 failed at path /spec/volumes/1/hostPath/
---
name: an existence anchor needs some item for each entry
rules: [{validate: {pattern: {spec: {^(containers): [{name: proxy}, {image: 'app:*'}]}}}}]
patch: []
---
name: an existence anchor fails if an entry has no item that matches it whole
rules: [{validate: {anyPattern: [{spec: {^(containers): [{name: app}, {name: db}]}}, {spec: {^(containers): [{name: app, image: 'proxy:*'}]}}, {spec: {^(t): [{name: app}]}}]}}]
resource: {spec: {t: []}}
denied: rule r0[2] failed at path /spec/t/
---
name: a conditional anchor that is absent or differs skips the rule
rules:
  - validate: {pattern: {metadata: {(name): db}, spec: {hostname: a}}}
  - validate: {pattern: {spec: {(subdomain): '*', hostname: a}}}
  - validate: {pattern: {(metadata): {labels: {app: db}}, spec: {hostname: a}}}
patch: []
---
name: a conditional anchor that matches has the rest checked
rules: [{validate: {pattern: {(metadata): {labels: {app: web}}, spec: {hostname: a}}}}]
denied: rule r0 failed at path /spec/hostname/
---
name: a conditional anchor in a list skips only the items that differ
rules: [{validate: {pattern: {spec: {containers: [{(image): 'proxy:*', workingDir: /}]}}}}]
denied: rule r0 failed at path /spec/containers/1/workingDir/
---
name: a global anchor that differs skips the rule
rules:
  - validate: {pattern: {spec: {containers: [{<(image): 'db:*'}], hostname: a}}}
  - validate: {pattern: {metadata: {<(name): db}, spec: {hostname: a}}}
patch: []
---
name: a global anchor that one item matches has the rest checked
rules: [{validate: {pattern: {spec: {containers: [{<(image): 'proxy:*'}], hostname: a}}}}]
denied: rule r0 failed at path /spec/hostname/
---
name: a global anchor whose key is absent has the rest checked
rules: [{validate: {pattern: {spec: {<(subdomain): a, hostname: a}}}}]
denied: rule r0 failed at path /spec/hostname/
---
name: one alternative that matches is enough
rules: [{validate: {anyPattern: [{metadata: {name: db}}, {metadata: {name: web}}]}}]
patch: []
---
name: an alternative that is skipped does not excuse one that fails
rules: [{validate: {anyPattern: [{metadata: {(name): db}}, {spec: {hostname: a}}]}}]
denied: rule r0[1] failed at path /spec/hostname/
---
name: alternatives that are all skipped deny nothing
rules: [{validate: {anyPattern: [{metadata: {(name): db, labels: {a: b}}}, {metadata: {(name): cache, labels: {a: b}}}]}}]
patch: []
---
name: a wildcard key that no label matches fails
rules: [{validate: {pattern: {metadata: {labels: {'team/*': '?*'}}}}}]
denied: rule r0 failed at path /metadata/labels/team/*/
---
name: a wildcard key can stand in an anchor
rules:
  - validate: {pattern: {metadata: {annotations: {'=(z.io/*)': a, 'X(z*)': 'null'}}}}
  - validate: {pattern: {metadata: {annotations: {'X(a.io/*)': 'null'}}}}
resource: {metadata: {annotations: {a.io/b: c}}}
denied: "p0:\n  r1: validation error: rule r1 failed at path /metadata/annotations/a.io/b/"
---
name: patterns ignore DELETE
rules: [{validate: {pattern: {metadata: {name: db}}}}, {validate: {anyPattern: [{metadata: {name: db}}]}}]
flags: --operation DELETE
patch: []
---
name: a variable can be a whole pattern, with its anchors
rules:
  - context: [{name: wanted, variable: {value: {spec: {containers: [{(name): proxy, image: '*:1'}]}}}}]
    validate: {pattern: '{{wanted}}'}
denied: rule r0 failed at path /spec/containers/1/image/
---
name: a variable can be the whole list of alternatives
rules:
  - context: [{name: wanted, variable: {value: [{metadata: {name: db}}, {spec: {hostname: a}}]}}]
    validate: {anyPattern: '{{wanted}}'}
denied: rule r0[1] failed at path /spec/hostname/
---
name: a reference stands for another field of the pattern, after an operator too
rules: [{validate: {pattern: {t: {low: '$(<=./../high)', high: '10', same: '$(./../name)', name: 'w*'}}}}]
resource: {t: {low: 10, high: 10, same: wet, name: web}}
patch: []
---
name: a reference keeps its operator, and finds a key inside an anchor
rules: [{validate: {pattern: {t: {low: '$(<./../high)', =(high): 10}}}}]
resource: {t: {low: 10}}
denied: rule r0 failed at path /t/low/
---
name: the lists of a list in a pattern apply by position
rules: [{validate: {pattern: {t: [['a*'], ['b*']]}}}]
resource: {t: [[a1, a2], [b1, a3]]}
denied: rule r0 failed at path /t/1/
---
name: a wildcard key in a condition picks the objects that have such a label
rules:
  - validate: {pattern: {metadata: {labels: {'(a*)': db}}, spec: {hostname: a}}}
  - validate: {pattern: {metadata: {labels: {'(a*)': web}}, spec: {subdomain: a}}}
denied: "p0:\n  r1: validation error: rule r1 failed at path /spec/subdomain/"
---
name: an existence anchor fails for a value that is no list
rules: [{validate: {pattern: {^(t): [{a: b}]}}}]
resource: {t: {a: b}}
denied: rule r0 failed at path /t/
---
name: the at sign can stand in an alternative
rules: [{validate: {anyPattern: [{spec: {hostname: a}}, {spec: {containers: [{name: "{{ to_lower('{{ @ }}') }}"}]}}]}}]
resource: {spec: {containers: [{name: a}, {name: B}]}}
denied: rule r0[1] failed at path /spec/containers/1/name/

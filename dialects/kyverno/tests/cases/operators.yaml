# The first rule writes `all` if each of its conditions holds, and the second writes `any` if one of its own does.
name: Equals compares scalars as text, with the value as a wildcard
rules:
  - preconditions:
      all:
        - {key: web, operator: Equals, value: web}
        - {key: a/b/c, operator: Equals, value: 'a*c'}
        - {key: web, operator: Equals, value: 'w?b'}
        - {key: '', operator: Equals, value: '*'}
        - {key: true, operator: Equals, value: 'true'}
        - {key: web, operator: NotEquals, value: 'd*'}
    mutate: {patchStrategicMerge: {held: {all: 1}}}
  - preconditions:
      any:
        - {key: web, operator: Equals, value: Web}
        - {key: 'w*', operator: Equals, value: web}
        - {key: wb, operator: Equals, value: 'w?b'}
        - {key: a, operator: Equals, value: '[ab]'}
        - {key: true, operator: Equals, value: false}
        - {key: web, operator: NotEquals, value: 'w*'}
    mutate: {patchStrategicMerge: {held: {any: 1}}}
has: {/held: {all: 1}}
---
name: lists and maps are equal only if they are the same
rules:
  - preconditions:
      all:
        - {key: [a, 1], operator: Equals, value: [a, 1]}
        - {key: {a: 1, b: [c]}, operator: Equals, value: {b: [c], a: 1}}
        - {key: '{{request.object.metadata.labels}}', operator: Equals, value: {app: web}}
        - {key: [a, b], operator: NotEquals, value: [b, a]}
        - {key: {a: 1}, operator: NotEquals, value: {a: 1, b: 2}}
    mutate: {patchStrategicMerge: {held: {all: 1}}}
  - preconditions:
      any:
        - {key: [web], operator: Equals, value: ['w*']}
        - {key: [a], operator: Equals, value: a}
        - {key: {a: 1}, operator: Equals, value: {a: 2}}
        - {key: [a], operator: NotEquals, value: [a]}
    mutate: {patchStrategicMerge: {held: {any: 1}}}
has: {/held: {all: 1}}
---
name: AnyIn needs one item in the set, and AllIn needs each
rules:
  - preconditions:
      all:
        - {key: [a, x], operator: AnyIn, value: [a, b]}
        - {key: a, operator: AnyIn, value: [a, b]}
        - {key: [b, a], operator: AllIn, value: [a, b, c]}
        - {key: [1, true], operator: AllIn, value: ['1', 'true']}
    mutate: {patchStrategicMerge: {held: {all: 1}}}
  - preconditions:
      any:
        - {key: [x, z], operator: AnyIn, value: [a, b]}
        - {key: [a, x], operator: AllIn, value: [a, b]}
        - {key: a, operator: AnyIn, value: [ab]}
        - {key: a, operator: AllIn, value: []}
    mutate: {patchStrategicMerge: {held: {any: 1}}}
has: {/held: {all: 1}}
---
name: AnyNotIn needs one item outside the set, and AllNotIn needs each
rules:
  - preconditions:
      all:
        - {key: [a, x], operator: AnyNotIn, value: [a, b]}
        - {key: [x, z], operator: AllNotIn, value: [a, b]}
        - {key: x, operator: AnyNotIn, value: a}
        - {key: x, operator: AllNotIn, value: []}
    mutate: {patchStrategicMerge: {held: {all: 1}}}
  - preconditions:
      any:
        - {key: [a, b], operator: AnyNotIn, value: [a, b]}
        - {key: [a, x], operator: AllNotIn, value: [a, b]}
        - {key: a, operator: AnyNotIn, value: a}
    mutate: {patchStrategicMerge: {held: {any: 1}}}
has: {/held: {all: 1}}
---
name: an empty key holds for the operators of all items, and not for those of any
rules:
  - preconditions: {all: [{key: [], operator: AllIn, value: [a]}, {key: [], operator: AllNotIn, value: [a]}]}
    mutate: {patchStrategicMerge: {held: {all: 1}}}
  - preconditions: {any: [{key: [], operator: AnyIn, value: [a]}, {key: [], operator: AnyNotIn, value: [a]}]}
    mutate: {patchStrategicMerge: {held: {any: 1}}}
has: {/held: {all: 1}}
---
name: a set takes the author's wildcards on both sides
rules:
  - preconditions:
      all:
        - {key: '{{request.object.spec.containers[].image}}', operator: AllIn, value: ['app:*', 'proxy:?']}
        - {key: ['app:*'], operator: AllIn, value: '{{request.object.spec.containers[].image}}'}
        - {key: [web], operator: AnyIn, value: 'w*'}
    mutate: {patchStrategicMerge: {held: {all: 1}}}
  - preconditions:
      any:
        - {key: '{{request.object.spec.containers[].image}}', operator: AnyNotIn, value: ['*:?']}
        - {key: 'w*', operator: AllNotIn, value: [web]}
    mutate: {patchStrategicMerge: {held: {any: 1}}}
has: {/held: {all: 1}}
---
name: a set may be a JSON list in a string, also from the request
rules:
  - preconditions:
      all:
        - {key: [a, b], operator: AllIn, value: '["a", "b"]'}
        - {key: b, operator: AnyIn, value: '{{request.object.spec.allowed}}'}
        - {key: c, operator: AnyNotIn, value: '{{request.object.spec.allowed}}'}
    mutate: {patchStrategicMerge: {held: {all: 1}}}
  - preconditions: {any: [{key: c, operator: AnyIn, value: '["a", "b"]'}, {key: a, operator: AllNotIn, value: '{{request.object.spec.allowed}}'}]}
    mutate: {patchStrategicMerge: {held: {any: 1}}}
resource: {spec: {allowed: '["a", "b"]'}}
has: {/held: {all: 1}}
---
name: a set may be a range, which includes its ends
rules:
  - preconditions:
      all:
        - {key: [1, 5, 10], operator: AllIn, value: 1-10}
        - {key: [0, 5], operator: AnyIn, value: 1-10}
        - {key: [5, 11], operator: AnyNotIn, value: 1-10}
        - {key: [0, 11], operator: AllNotIn, value: 1-10}
        - {key: 512Mi, operator: AnyIn, value: 128Mi-1Gi}
        - {key: 8080, operator: AnyIn, value: '{{request.object.spec.range}}'}
    mutate: {patchStrategicMerge: {held: {all: 1}}}
  - preconditions:
      any:
        - {key: 11, operator: AnyIn, value: 1-10}
        - {key: [5, 11], operator: AllIn, value: 1-10}
        - {key: [1, 10], operator: AnyNotIn, value: 1-10}
        - {key: [0, 5], operator: AllNotIn, value: 1-10}
    mutate: {patchStrategicMerge: {held: {any: 1}}}
resource: {spec: {range: 8000-9000}}
has: {/held: {all: 1}}
---
name: only the operators with OrEquals hold for equal numbers
rules:
  - preconditions:
      all:
        - {key: 10, operator: GreaterThan, value: 9}
        - {key: '10', operator: GreaterThan, value: '9'}
        - {key: -1.5, operator: LessThan, value: -1}
        - {key: 2, operator: GreaterThanOrEquals, value: 2.0}
        - {key: 2, operator: LessThanOrEquals, value: '2'}
    mutate: {patchStrategicMerge: {held: {all: 1}}}
  - preconditions:
      any:
        - {key: 2, operator: GreaterThan, value: 2}
        - {key: 2, operator: LessThan, value: 2}
        - {key: 1, operator: GreaterThanOrEquals, value: 2}
        - {key: 3, operator: LessThanOrEquals, value: 2}
    mutate: {patchStrategicMerge: {held: {any: 1}}}
has: {/held: {all: 1}}
---
name: amounts are quantities if both can be, and otherwise durations
rules:
  - preconditions:
      all:
        - {key: 1Gi, operator: GreaterThan, value: 1G}
        - {key: 1024Mi, operator: LessThanOrEquals, value: 1Gi}
        - {key: 500m, operator: LessThan, value: 2}
        - {key: 90m, operator: GreaterThan, value: 1h}
        - {key: 90m0s, operator: GreaterThan, value: 3600}
        - {key: 1h, operator: Equals, value: 60m}
    mutate: {patchStrategicMerge: {held: {all: 1}}}
  - preconditions: {any: [{key: 1Gi, operator: GreaterThan, value: 1h}, {key: 1Gi, operator: LessThan, value: 1h}, {key: 90m, operator: GreaterThan, value: 3600}]}
    mutate: {patchStrategicMerge: {held: {any: 1}}}
has: {/held: {all: 1}}
---
name: versions are ordered by their numbers, with a pre-release first
rules:
  - preconditions:
      all:
        - {key: 1.10.0, operator: GreaterThan, value: 1.9.0}
        - {key: 1.2.3-rc.1, operator: LessThan, value: 1.2.3}
        - {key: 1.2.3, operator: GreaterThanOrEquals, value: v1.2.3}
    mutate: {patchStrategicMerge: {held: {all: 1}}}
  - preconditions: {any: [{key: 1.10.0, operator: LessThanOrEquals, value: 1.9.0}, {key: 1.2.3, operator: GreaterThan, value: 1.2.3}]}
    mutate: {patchStrategicMerge: {held: {any: 1}}}
has: {/held: {all: 1}}
---
name: no order holds for words, booleans, lists or null
rules:
  - preconditions:
      any:
        - {key: b, operator: GreaterThan, value: a}
        - {key: a, operator: LessThanOrEquals, value: a}
        - {key: latest, operator: LessThan, value: 1.2.3}
        - {key: true, operator: GreaterThanOrEquals, value: false}
        - {key: [2], operator: GreaterThan, value: 1}
        - {key: '{{`null`}}', operator: LessThan, value: 1}
    mutate: {patchStrategicMerge: {held: {any: 1}}}
patch: []
---
name: the old Equal, NotEqual, In and NotIn work
rules:
  - preconditions:
      all:
        - {key: web, operator: Equal, value: 'w*'}
        - {key: web, operator: NotEqual, value: db}
        - {key: a, operator: In, value: [a, b]}
        - {key: web, operator: In, value: ['w*']}
        - {key: [a, b], operator: In, value: [a, b, c]}
        - {key: a, operator: In, value: '["a", "b"]'}
        - {key: c, operator: NotIn, value: [a, b]}
        - {key: [c, d], operator: NotIn, value: [a, b]}
    mutate: {patchStrategicMerge: {held: {all: 1}}}
  - preconditions:
      any:
        - {key: web, operator: NotEqual, value: web}
        - {key: c, operator: In, value: [a, b]}
        - {key: [a, c], operator: In, value: [a, b]}
        - {key: a, operator: NotIn, value: [a, b]}
        - {key: [a], operator: NotIn, value: a}
    mutate: {patchStrategicMerge: {held: {any: 1}}}
has: {/held: {all: 1}}
---
name: the Duration operators read both sides as durations
rules:
  - preconditions:
      all:
        - {key: 5m, operator: DurationGreaterThan, value: 200}
        - {key: 3600, operator: DurationGreaterThanOrEquals, value: 1h}
        - {key: 59m, operator: DurationLessThan, value: 1h}
        - {key: 60m, operator: DurationLessThanOrEquals, value: 1h}
    mutate: {patchStrategicMerge: {held: {all: 1}}}
  - preconditions:
      any:
        - {key: 60m, operator: DurationGreaterThan, value: 1h}
        - {key: 60m, operator: DurationLessThan, value: 1h}
        - {key: 1Gi, operator: DurationGreaterThan, value: 1}
    mutate: {patchStrategicMerge: {held: {any: 1}}}
has: {/held: {all: 1}}
---
name: any and all must both hold, and a bare list means all
rules:
  - {preconditions: {any: [&fails {key: a, operator: Equals, value: b}, &holds {key: a, operator: Equals, value: a}], all: [*holds]}, mutate: {patchStrategicMerge: {held: {both: 1}}}}
  - {preconditions: {any: [*fails], all: [*holds]}, mutate: {patchStrategicMerge: {held: {onlyAll: 1}}}}
  - {preconditions: {any: [*holds], all: [*holds, *fails]}, mutate: {patchStrategicMerge: {held: {onlyAny: 1}}}}
  - {preconditions: [*holds, *fails], mutate: {patchStrategicMerge: {held: {list: 1}}}}
  - {preconditions: [], mutate: {patchStrategicMerge: {held: {empty: 1}}}}
has: {/held: {both: 1, empty: 1}}
---
name: conditions stop at the first that settles them
rules:
  - validate: {deny: {conditions: {all: [{key: a, operator: Equals, value: b}, &missing {key: '{{request.object.nope}}', operator: Equals, value: a}]}}}
  - validate: {message: settled, deny: {conditions: {any: [{key: a, operator: Equals, value: a}, *missing]}}}
denied: "p0:\n  r1: settled"
---
name: a missing key in a precondition is an error
rules: [{preconditions: [{key: '{{request.object.metadata.labels.team}}', operator: Equals, value: a}], mutate: {patchStrategicMerge: {a: b}}}]
denied: the key `team` is missing
---
name: the message of a condition can have variables
rules: [{validate: {deny: {conditions: {any: [{key: a, operator: Equals, value: b, message: unmet}, {key: a, operator: Equals, value: a, message: 'not {{request.name}}'}]}}}}]
denied: 'r0: not web'
---
name: long sets give the same answers as short ones, wildcards included
rules:
  - preconditions:
      all:
        - {key: [a, b, c, d, e, f, g, h, i, j, k, l, m, o, p, web], operator: AllIn, value: &set [a, b, c, d, e, f, g, h, i, j, k, l, m, o, p, q, 'w*']}
        - {key: [A, B, C, D, E, F, G, H, I, J, K, L, M, O, P, '?'], operator: AnyIn, value: *set}
    mutate: {patchStrategicMerge: {held: {all: 1}}}
  - preconditions:
      any:
        - {key: [a, b, c, d, e, f, g, h, i, j, k, l, m, o, p, db], operator: AllIn, value: *set}
        - {key: [A, B, C, D, E, F, G, H, I, J, K, L, M, O, P, Web], operator: AnyIn, value: *set}
    mutate: {patchStrategicMerge: {held: {any: 1}}}
has: {/held: {all: 1}}

# Each is a ValidatingAdmissionPolicy with its binding. `case.rs` says what a case can hold.

# Matching
- {name: another resource, is: admitted, check: "false", spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: ["*"]}]}}}
- {name: another group, is: admitted, check: "false", spec: {matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: ["*"], resources: [pods], operations: ["*"]}]}}}
- {name: another operation, is: admitted, check: "false", spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE]}]}}}
- {name: only subresources, is: admitted, check: "false", spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods/status], operations: ["*"]}]}}}
- {name: a resource with all its subresources, is: denied, check: "false", spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods/*], operations: ["*"]}]}}}
- {name: wildcards, is: denied, of: Gadget, check: "false", spec: {matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: ["*"]}]}}}
- {name: another scope, is: admitted, check: "false", spec: {matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: ["*"], scope: Cluster}]}}}
- {name: a Namespace is cluster-scoped, is: denied, of: Namespace, check: "false", spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: ["*"], resources: ["*"], operations: ["*"], scope: Cluster}]}}}
- {name: an irregular plural, is: denied, of: NetworkPolicy, check: "has(object.spec.ingress)"}
- {name: another name, is: admitted, check: "false", spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], resourceNames: [validating]}]}}}
- {name: an exclusion wins, is: admitted, check: "false", spec: {matchConstraints: {excludeResourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: [pods], operations: [CREATE]}]}}}
- {name: an exclusion of another operation, is: denied, check: "false", spec: {matchConstraints: {excludeResourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: [pods], operations: [UPDATE]}]}}}
- {name: the binding narrows, is: admitted, check: "false", binding: {matchResources: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: ["*"]}]}}}
- {name: the binding excludes, is: admitted, check: "false", binding: {matchResources: {excludeResourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: ["*"]}]}}}
- {name: a namespace is selected, is: denied, check: "false", spec: {matchConstraints: {namespaceSelector: {matchExpressions: [{key: tier, operator: In, values: [gold]}]}}}}
- {name: a namespace is not selected, is: admitted, check: "false", binding: {matchResources: {namespaceSelector: {matchLabels: {tier: silver}}}}}
- {name: a namespace by its name label, is: denied, check: "false", binding: {matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}}}}
- {name: a Namespace by its own labels, is: admitted, of: Namespace, check: "false", spec: {matchConstraints: {namespaceSelector: {matchLabels: {tier: gold}}}}}
- {name: a cluster-scoped object passes any namespaceSelector, is: denied, of: ClusterRole, check: "object.rules.all(r, !('*' in r.verbs))", spec: {matchConstraints: {namespaceSelector: {matchLabels: {tier: none}}}}}
- {name: the old object is selected, is: denied, of: ConfigMap, old: {metadata: {labels: {locked: "yes"}}}, check: "false", spec: {matchConstraints: {objectSelector: {matchLabels: {locked: "yes"}}}}}
- {name: no old object is selected on CREATE, is: admitted, check: "false", spec: {matchConstraints: {objectSelector: {matchExpressions: [{key: app, operator: DoesNotExist}]}}}}
- {name: a false condition beats an error, is: admitted, check: "false", spec: {matchConditions: [{name: a, expression: "object.spec.nope == 1"}, {name: b, expression: "false"}]}}
- {name: an error in a condition, is: failed, check: "true", spec: {matchConditions: [{name: a, expression: "object.spec.nope == 1"}]}}
- {name: an ignored error in a condition, is: admitted, check: "false", spec: {failurePolicy: Ignore, matchConditions: [{name: a, expression: "object.spec.nope == 1"}]}}

# Variables
- {name: the request, is: denied, prints: [request.operation, request.name, request.namespace, request.kind.kind, request.resource.resource, request.requestResource.version, request.userInfo.username, request.userInfo.groups, has(request.subResource), oldObject == null]}
- {name: the Namespace, is: denied, prints: [namespaceObject.metadata.name, namespaceObject.metadata.labels.tier, namespaceObject.metadata.annotations.owner]}
- {name: no Namespace, is: denied, of: ClusterRole, check: "namespaceObject != null"}
- {name: defaults, is: denied, prints: ["object.spec.containers.map(c, c.imagePullPolicy)", "object.spec.containers[0].ports[0].protocol", object.spec.restartPolicy, "has(object.spec.containers[1].resources)", has(object.spec.hostNetwork)]}
- {name: a DELETE, is: denied, of: ConfigMap, deletes: true, prints: [object == null, oldObject.data.mode, request.operation]}
- {name: an old violation, is: denied, of: ConfigMap, old: {}, object: {data: {more: x}}, check: "object.data.mode == 'new'"}
- {name: a change, is: denied, of: ConfigMap, old: {data: {mode: older}}, check: "object.data == oldObject.data"}
- {name: variables are lazy, is: denied, prints: [variables.twice], spec: {variables: [{name: broken, expression: object.nope}, {name: count, expression: size(object.spec.containers)}, {name: twice, expression: variables.count * 2}]}}
- {name: numbers of a custom resource, is: denied, of: Gadget, prints: [object.spec.size / 4, object.spec.ratio < 1, object.spec.size == 2.0, type(object.spec.size) == int, int(object.spec.ratio * 10.0)]}

# Params
- {name: a param of the request's namespace, is: denied, prints: [params.data.key], spec: &configmaps {paramKind: {apiVersion: v1, kind: ConfigMap}}, binding: &low {paramRef: {name: low, parameterNotFoundAction: Deny}}}
- {name: a param of another namespace, is: denied, prints: [params.data.key], spec: *configmaps, binding: {paramRef: {name: low, namespace: settings, parameterNotFoundAction: Deny}}}
- {name: every selected param must pass, is: denied, check: "size(object.spec.containers) <= int(params.data.max)", spec: *configmaps, binding: {paramRef: {selector: {matchLabels: {role: limit}}, parameterNotFoundAction: Deny}}}
- {name: a condition for each param, is: admitted, check: "params.data.max == '9'", spec: {<<: *configmaps, matchConditions: [{name: high, expression: "params.data.key == 'high'"}]}, binding: {paramRef: {selector: {matchLabels: {role: limit}}, parameterNotFoundAction: Deny}}}
- {name: a missing param is allowed, is: admitted, check: "false", spec: *configmaps, binding: {paramRef: {name: none, parameterNotFoundAction: Allow}}}
- {name: a missing param denies a binding that warns, is: failed, check: "true", spec: *configmaps, binding: {validationActions: [Warn], paramRef: {name: none, parameterNotFoundAction: Deny}}}
- {name: a missing param is ignored, is: admitted, check: "false", spec: {<<: *configmaps, failurePolicy: Ignore}, binding: {paramRef: {selector: {matchLabels: {role: none}}, parameterNotFoundAction: Deny}}}
- {name: no paramRef, is: denied, check: "params != null", spec: *configmaps}
- {name: a namespaced param for a cluster-scoped object, is: failed, of: ClusterRole, check: "true", spec: *configmaps, binding: {paramRef: {name: low, parameterNotFoundAction: Allow}}}

# Messages and errors
- {name: the first failure, is: denied, spec: {validations: [{expression: "true", message: zero}, {expression: "false", message: first one}, {expression: "false", message: second one}]}}
- {name: a blank messageExpression, is: denied, spec: {validations: [{expression: "false", message: plain, messageExpression: "'  '"}]}}
- {name: a messageExpression of two lines, is: denied, spec: {validations: [{expression: "false", message: plain, messageExpression: "'a\\nb'"}]}}
- {name: a messageExpression that fails, is: denied, spec: {validations: [{expression: " 1 > 2 ", messageExpression: "string(object.nope)"}]}}
- {name: a warning for each failure, is: warned, spec: {validations: [{expression: "false", message: first one}, {expression: "false", message: second one}]}, binding: {validationActions: [Warn, Audit]}}
- {name: an audit, is: admitted, check: "false", binding: {validationActions: [Audit]}}
- {name: a missing key, is: failed, check: "object.metadata.labels.team == 'a'"}
- {name: an ignored error leaves the rest, is: denied, spec: {failurePolicy: Ignore, validations: [{expression: "object.nope == 1"}]}, then: {validations: [{expression: "false", message: another policy}]}}
- {name: an ignored error before a failure, is: warned, spec: {failurePolicy: Ignore, validations: [{expression: "object.nope == 1"}, {expression: "false", message: still tested}]}, binding: {validationActions: [Warn]}}
- {name: an error is absorbed on either side, is: admitted, check: "(object.nope == 1 || true) && !(object.nope == 1 && false) && [0, 1].exists(n, 1 / n == 1)"}
- {name: an error is not absorbed by filter, is: failed, check: "size([0, 1].filter(n, 1 / n == 1)) == 1"}
- {name: has needs the parent, is: failed, check: "!has(object.spec.affinity.nodeAffinity)"}
- {name: an overflow, is: failed, check: "9223372036854775807 + size(object.spec.containers) > 0"}
- {name: mixed arithmetic, is: failed, of: Gadget, check: "object.spec.size * object.spec.ratio > 0.0"}
- {name: a bad quantity, is: failed, check: "quantity(object.metadata.labels.app).isInteger()"}
- {name: an error in an audit annotation, is: failed, check: "true", spec: {auditAnnotations: [{key: team, valueExpression: "string(object.nope)"}]}}

# What is refused
- {name: bad syntax, is: invalid, check: "object.spec.("}
- {name: params without a paramKind, is: invalid, check: "params == null"}
- {name: a function of Kyverno's, is: invalid, check: "sha256('a') != ''"}
- {name: a bad regex, is: invalid, check: "object.kind.matches('(')"}
- {name: a variable before its definition, is: invalid, check: "true", spec: {variables: [{name: a, expression: variables.b}, {name: b, expression: "1"}]}}
- {name: a variable in a condition, is: invalid, check: "true", spec: {variables: [{name: a, expression: "true"}], matchConditions: [{name: a, expression: variables.a}]}}
- {name: no validations, is: invalid}
- {name: Deny with Warn, is: invalid, check: "true", binding: {validationActions: [Deny, Warn]}}
- {name: a paramRef with a name and a selector, is: invalid, check: "true", spec: *configmaps, binding: {paramRef: {name: low, selector: {}, parameterNotFoundAction: Deny}}}

# Libraries
- {name: optionals, is: denied, prints: ["object.?spec.?affinity.nodeAffinity.hasValue()", "object.metadata.labels[?'team'].or(optional.of('none')).value()", "object.spec.containers[?7].name.orValue('-')", "object.?kind.optMap(k, k + 's').value()", "size([?optional.none(), ?optional.of(1)])", "optional.ofNonZeroValue('').hasValue()", "[1, 2].last().value()"]}
- {name: strings, is: denied, prints: ["'héllo'.charAt(1)", "'héllo'.substring(1, 3)", "'a,b,,c'.split(',', 3)", "'aXbX'.replace('X', '-', 1)", "'héllo'.lastIndexOf('l')", "'É a'.lowerAscii()", "' a '.trim()", "['a', 'b'].join('+')", "strings.quote('a\"b')", "size('héllo')"]}
- {name: formats, is: denied, prints: ["'%d %x %o %b'.format([10, 255, 8, 5])", "'%.2f'.format([2.345])", "string(2.5)", "string(1u)", "{'b': 1, 'a': 2}", "int('-12')", "uint(3.9)", "bool('true')", "-7 / 2", "-7 % 2"]}
- {name: regexes, is: denied, prints: ["object.spec.containers[0].image.find('[0-9]+\\\\.[0-9]+')", "'a1b22c333'.findAll('[0-9]+')", "'a1b22c333'.findAll('[0-9]+', 2)", "'abc'.find('x')", "'abc'.matches('(?i)B')"]}
- {name: lists, is: denied, prints: ["[3, 1, 2].isSorted()", "[3, 1, 2].sum()", "['b', 'a'].min()", "[3, 1, 3].lastIndexOf(3)", "[1].indexOf(2)", "[duration('1m'), duration('30s')].max() == duration('60s')"]}
- {name: sets, is: denied, prints: ["sets.contains([1, 2], [2, 2])", "sets.equivalent([1, 1], [1])", "sets.intersects([1], [2])", "sets.contains([1], [])"]}
- {name: two variables, is: denied, prints: ["['a', 'b'].all(i, v, i < 2)", "{'a': 1}.exists(k, v, k == 'a' && v == 1)", "['a', 'b'].transformList(i, v, i > 0, v + string(i))", "{'a': 1}.transformMap(k, v, v + 1)", "{'a': 'b'}.transformMapEntry(k, v, {v: k})", "[1, 1].existsOne(i, v, v == 1)"]}
- {name: URLs, is: denied, prints: ["url('https://a.example:8443/x y?k=1&k=2').getHost()", "url('https://[::1]:80/').getHostname()", "url('https://a.example').getPort()", "url('https://a.example/x y').getEscapedPath()", "url('https://a.example/?k=1&k=2').getQuery()", "url('/path').getScheme()", "isURL('a.example/x')"]}
- {name: addresses, is: denied, prints: ["ip('::1').isLoopback()", "ip('10.0.0.1').family()", "isIP('10.0.0.01')", "isIP('::ffff:1.2.3.4')", "ip.isCanonical('2001:DB8::1')", "ip('169.254.1.1').isLinkLocalUnicast()", "ip('10.0.0.1').isGlobalUnicast()", "string(ip('2001:db8:0:0::1'))"]}
- {name: networks, is: denied, prints: ["cidr('10.0.0.0/8').containsIP('10.1.2.3')", "cidr('10.0.0.0/8').containsCIDR(cidr('10.0.0.0/7'))", "string(cidr('10.1.2.3/16').masked())", "cidr('::/0').prefixLength()", "string(cidr('10.1.2.3/16').ip())", "isCIDR('10.0.0.0/33')"]}
- {name: quantities, is: denied, prints: ["quantity(object.spec.containers[0].resources.limits.memory).asInteger()", "quantity('1G').isLessThan(quantity('1Gi'))", "quantity('500m').add(1).compareTo(quantity('1.5'))", "quantity('1k').sub(quantity('1')).asInteger()", "sign(quantity('-1'))", "quantity('1Ki') == quantity('1024')", "isQuantity('1K')", "quantity('250m').asApproximateFloat() == 0.25", "quantity('1.5').isInteger()"]}
- {name: versions, is: denied, prints: ["semver('1.2.3').minor()", "semver('1.0.0-rc.1').isLessThan(semver('1.0.0'))", "isSemver('v1.2')", "isSemver('v1.2', true)", "semver('v01.2', true).patch()", "semver('1.0.0+a').compareTo(semver('1.0.0+b'))"]}
- {name: named formats, is: denied, prints: ["format.dns1123Label().validate('a.b').hasValue()", "format.dns1123Subdomain().validate('a.b').hasValue()", "format.dns1035Label().validate('1a').hasValue()", "format.dns1123LabelPrefix().validate('a-').hasValue()", "format.qualifiedName().validate('a.b/c').hasValue()", "format.labelValue().validate('').hasValue()", "format.uuid().validate('x').hasValue()", "format.date().validate('2024-02-30').hasValue()", "format.datetime().validate('2024-02-03T04:05:06Z').hasValue()", "format.byte().validate('YQ==').hasValue()", "format.uri().validate('x').hasValue()", "format.named('nope').hasValue()"]}
- {name: times, is: denied, prints: ["timestamp('2024-03-01T01:00:00+02:00').getDate()", "timestamp('2024-03-01T00:00:00Z').getDayOfWeek()", "timestamp('2024-03-01T00:00:00Z').getHours('-08:00')", "string(timestamp('2024-03-01T00:00:00Z') - duration('36h'))", "duration('1h30m').getMinutes()", "string(duration('1.5s'))", "int(timestamp('1970-01-02T00:00:00Z'))"]}

- {name: the last validating policy, is: denied, spec: {<<: *configmaps, validations: [{expression: "false", message: the last validating policy}]}, binding: *low}

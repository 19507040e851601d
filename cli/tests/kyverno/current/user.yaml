apiVersion: cli.kyverno.io/v1alpha1
kind: UserInfo
metadata: {name: alice}
clusterRoles: [editor]
userInfo: {username: alice}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    tier: front
spec:
  revisionHistoryLimit: 3 # from short-history
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: mirror.example.com/library/nginx:1.27 # from registry-mirror

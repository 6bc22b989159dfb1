apiVersion: apps/v1
kind: Deployment
metadata:
  name: sudoku
spec:
  replicas: 2
  selector:
    matchLabels: { app: sudoku }
  template:
    metadata:
      labels: { app: sudoku }
    spec:
      # A Service named sudoku would otherwise put SUDOKU_* variables of its own in each pod.
      enableServiceLinks: false
      # Longer than the preStop pause and --shutdown-grace together.
      terminationGracePeriodSeconds: 20
      containers:
        - name: server
          image: sudoku-server
          imagePullPolicy: IfNotPresent
          env:
            - { name: SUDOKU_THREADS, value: "2" }
          ports:
            - { name: grpc, containerPort: 50051 }
          resources:
            requests: { cpu: "2", memory: 1Gi }
            limits: { memory: 2Gi }
          # New connections keep coming until every node has seen the pod leave the Service.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          readinessProbe:
            grpc: { port: 50051 }
            periodSeconds: 2
          livenessProbe:
            grpc: { port: 50051 }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
---
apiVersion: v1
kind: Service
metadata:
  name: sudoku
spec:
  selector: { app: sudoku }
  ports:
    - { name: grpc, port: 50051, appProtocol: kubernetes.io/h2c }

# The room hosts of docker-compose.yml, under Agones. Put your image's name below, and first make the secret:
#   mkdir secrets clients && deploy/make-secrets secrets clients secrets fleet nats postgres
#   kubectl create secret generic fleet --from-file=secrets
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: fleet
spec:
  replicas: 3
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 7777
          protocol: TCP
      health:
        initialDelaySeconds: 15
        periodSeconds: 5
        failureThreshold: 3
      counters:
        rooms: {count: 0, capacity: 200}
        players: {count: 0, capacity: 4096}
      template:
        spec:
          # Longer than --drain-time, after which the host still has to commit and say goodbye.
          terminationGracePeriodSeconds: 330
          securityContext:
            fsGroup: 65534
          containers:
            - name: host
              image: fleet:2.0.0
              command: [fleet-host]
              args:
                - --listen=tls://0.0.0.0:7777
                - --cert-file=/secrets/cert.pem
                - --key-file=/secrets/key.pem
                - --token-key-file=/secrets/token.key
                - --audience=fleet
                - --cluster=tls://nats:4222
                - --cluster-trust=/secrets/cert.pem
                - --cluster-password-file=/secrets/nats.password
                - --store=postgresql://mayfly@postgres:5432/postgres?sslmode=verify-full&sslrootcert=/secrets/cert.pem
                - --store-password-file=/secrets/postgres.password
                - --admin=0.0.0.0:9090
                - --admin-token-file=/secrets/admin.token
                - --log-format=json
                - --max-rooms=200
                - --drain-time=300
              # Agones sets the liveness probe itself.
              readinessProbe:
                httpGet: {path: /readyz, port: 9090}
                periodSeconds: 2
              resources:
                requests: {cpu: 500m, memory: 256Mi}
                limits: {memory: 1Gi}
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
              volumeMounts:
                - {name: secrets, mountPath: /secrets, readOnly: true}
          volumes:
            - name: secrets
              secret: {secretName: fleet, defaultMode: 0440}
---
# The address that clients are given. Any host sends a client on to the node and port of its room's host.
apiVersion: v1
kind: Service
metadata:
  name: fleet
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  selector: {agones.dev/fleet: fleet}
  ports: [{port: 7777}]

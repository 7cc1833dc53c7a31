# The NATS and PostgreSQL of docker-compose.yml, for fleet.yaml. Neither is replicated or backed up.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nats
spec:
  selector:
    matchLabels: {app: nats}
  template:
    metadata:
      labels: {app: nats}
    spec:
      securityContext: {runAsUser: 65534, runAsGroup: 65534, fsGroup: 65534}
      containers:
        - name: nats
          image: nats:2.9
          args: [--config, /secrets/nats.conf, --tls, --tlscert, /secrets/cert.pem, --tlskey, /secrets/key.pem]
          volumeMounts:
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: fleet, defaultMode: 0440}
---
apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  selector: {app: nats}
  ports: [{port: 4222}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  selector:
    matchLabels: {app: postgres}
  template:
    metadata:
      labels: {app: postgres}
    spec:
      securityContext: {runAsUser: 65534, runAsGroup: 65534, fsGroup: 65534, fsGroupChangePolicy: OnRootMismatch}
      containers:
        - name: postgres
          image: postgres:15
          args: [-l, -c, ssl_cert_file=/secrets/cert.pem, -c, ssl_key_file=/secrets/key.pem]
          env:
            - {name: PGDATA, value: /store/postgres}
            - {name: POSTGRES_USER, value: mayfly}
            - {name: POSTGRES_DB, value: postgres}
            - {name: POSTGRES_PASSWORD_FILE, value: /secrets/postgres.password}
          volumeMounts:
            - {name: secrets, mountPath: /secrets, readOnly: true}
            - {name: store, mountPath: /store}
      volumes:
        - name: secrets
          secret: {secretName: fleet, defaultMode: 0440}
  volumeClaimTemplates:
    - metadata:
        name: store
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  selector: {app: postgres}
  ports: [{port: 5432}]

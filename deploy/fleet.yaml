# Each server plays one match and then asks Agones to replace it. Put your image's name below, and first make the secret:
#   kubectl create secret generic arena --from-file=cert.pem --from-file=key.pem --from-file=token.key --from-file=admin.token
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  replicas: 2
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
      template:
        spec:
          # Longer than --drain-time, after which the server still has to say goodbye.
          terminationGracePeriodSeconds: 330
          securityContext:
            fsGroup: 65534
          containers:
            - name: arena
              image: arena:1.0.0
              command: [arena-server]
              args:
                - --listen=tls://0.0.0.0:7777
                - --cert-file=/secrets/cert.pem
                - --key-file=/secrets/key.pem
                - --token-key-file=/secrets/token.key
                - --audience=arena
                - --admin=0.0.0.0:9090
                - --admin-token-file=/secrets/admin.token
                - --log-format=json
                - --players=2
                - --seconds=300
                - --drain-time=300
              resources:
                requests: {cpu: 250m, memory: 128Mi}
                limits: {memory: 512Mi}
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
              volumeMounts:
                - {name: secrets, mountPath: /secrets, readOnly: true}
          volumes:
            - name: secrets
              secret: {secretName: arena, defaultMode: 0440}

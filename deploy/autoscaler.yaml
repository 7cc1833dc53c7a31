# Keeps space for 200 more rooms than are running.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: fleet
spec:
  fleetName: fleet
  policy:
    type: Counter
    counter:
      key: rooms
      bufferSize: 200
      minCapacity: 600
      maxCapacity: 10000

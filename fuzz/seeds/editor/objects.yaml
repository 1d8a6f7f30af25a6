apiVersion: v1
kind: ConfigMap
metadata: {größe: 1}

{{- $labels := merge (include "urlsieve.labels" . | fromYaml) .Values.monitoring.labels }}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "urlsieve.name" . }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels: {{- include "urlsieve.labels" . | nindent 6 }}
  endpoints: [{ port: http, path: /metrics, interval: 15s }]
{{- end }}
{{- if .Values.monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "urlsieve.name" . }}
  labels: {{ toJson $labels }}
spec: {{- .Values.monitoring.rules | nindent 2 }}
{{- end }}

apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "urlsieve.name" . }}
  labels: {{- include "urlsieve.labels" . | nindent 4 }}
data:
  urlsieve.json: {{ toPrettyJson .Values.settings | quote }}

{{/* Always contains "urlsieve", by which the alert rules know their jobs. */}}
{{- define "urlsieve.name" -}}
{{- if contains "urlsieve" .Release.Name }}{{ .Release.Name }}{{ else }}urlsieve-{{ .Release.Name }}{{ end }}
{{- end }}

{{- define "urlsieve.labels" -}}
app.kubernetes.io/name: urlsieve
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

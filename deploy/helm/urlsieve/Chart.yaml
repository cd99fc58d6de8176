apiVersion: v2
name: urlsieve
description: Labels malicious URLs in proxy and mail streams
version: 0.1.0
appVersion: 0.1.0

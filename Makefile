.PHONY: build lint test

TESTS ?= $(patsubst %.ts,dist/%.js,$(shell find test -name '*.test.ts' | sort))

node_modules/.package-lock.json: package-lock.json
	npm ci

build: node_modules/.package-lock.json
	npx tsc
	npx tsc -p workers/http/console
	chmod +x dist/workers/cli/main.js
	node dist/deploy/tensorflow/provide.js

lint: node_modules/.package-lock.json
	npx biome ci --error-on-warnings
	npx tsc

test: build
	node dist/deploy/services/main.js share node --test --test-reporter=spec --test-concurrency=2 $(TESTS)

.PHONY: services services-stop
services: build
	node dist/deploy/services/main.js start

services-stop:
	node dist/deploy/services/main.js stop

.PHONY: dashboard test-relays
dashboard: build
	node dist/deploy/grafana/generate.js
	npx biome format --write deploy/grafana/urlsieve.json

# Needs Debian's squid, rspamd and postfix, and root for Postfix.
test-relays: build
	node --test --test-reporter=spec dist/test/deploy/relays/*.suite.js

# Needs only npm. It installs a packed copy, so the checkout can be moved or removed afterwards.
.PHONY: install
install: node_modules/.package-lock.json
	npm run prepare
	tarball=$$(npm pack --silent) && npm install --global --ignore-scripts "./$$tarball" && rm "$$tarball"

.PHONY: settings-table test-package test-node24
settings-table: build
	WRITE_SETTINGS_TABLE=1 node dist/test/workers/cli/settings-table.test.js

# Installs from a tarball and from a git URL, outside the checkout. Needs the npm registry.
test-package: build
	node --test --test-reporter=spec dist/test/package/install.suite.js

NODE24 := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/urlsieve/node24
$(NODE24)/node_modules/node/bin/node:
	npm install --prefix $(NODE24) --ignore-scripts=false node@24

test-node24: $(NODE24)/node_modules/node/bin/node
	PATH="$(<D):$$PATH" $(MAKE) test

.PHONY: test-models compare
# The image models, which download ImageNet weights, and every other model on a real corpus.
test-models: build
	node --test --test-reporter=spec dist/test/models/training/architectures/published.suite.js

# Needs Debian's squid and rsyslog-kafka, Python with pip, and the npm and PyPI registries.
.PHONY: test-interop
test-interop: build
	node dist/deploy/services/main.js share node --test --test-reporter=spec dist/test/interop/*.suite.js

CORPUS ?= ../shared/data/urls
compare: build
	node --max-old-space-size=6000 dist/bench/compare/main.js $(CORPUS)
	npx biome format --write docs/comparison.md

# PARTS picks some of the measurements, and DATA is a folder of labelled URLs: see docs/performance.md.
.PHONY: bench bench-gpu
DATA ?= ../shared/data
bench: build
	node dist/bench/main.js --data=$(DATA) $(PARTS)
	npx biome format --write docs/performance.md

bench-gpu:
	$(MAKE) bench PARTS=gpu

.PHONY: demo chaos chaos-memory chaos-mutants
# It needs no TensorFlow, and so not the whole build.
demo: node_modules/.package-lock.json
	@npm run --silent prepare
	@node dist/deploy/demo/main.js

# These take up to half an hour each, and need kcat.
chaos: build
	node --test-reporter=spec dist/test/chaos/faults.suite.js

chaos-memory: build
	node --test-reporter=spec dist/test/chaos/memory.suite.js

chaos-mutants: build
	node --test-reporter=spec dist/test/chaos/mutants.suite.js
	node --test-reporter=spec dist/test/chaos/kafkajs-producer.suite.js

.PHONY: model
# Retrains the shipped bundle and rewrites the figures that depend on it, but for its model card.
model: build
	node dist/workers/cli/main.js train --data $(CORPUS)/* $(CORPUS)/../top-hosts.tsv.gz --out models/pretrained
	rm -rf dist/held-out && mv models/pretrained/training dist/held-out
	node dist/bench/robustness.js $(CORPUS)/openphish.tsv.gz $(CORPUS)/urlhaus.tsv.gz
	npx biome format --write docs/model.md

PREFIX ?= /usr/local
SWIFT_FLAGS ?=
# Release 1.0.
BASE ?= 4349610
# Homebrew keeps libpq apart from its other libraries.
ifeq ($(shell uname),Darwin)
export PKG_CONFIG_PATH := $(shell brew --prefix)/opt/libpq/lib/pkgconfig:$(PKG_CONFIG_PATH)
endif
CODE = Package.swift Sources Tools Tests Benchmarks docs/examples
SCRIPTS = .ci/run $(shell find Tools Tests Benchmarks docs -name '*.sh')
# $(call build,PRODUCTS,FLAGS)
build = for product in $(1); do swift build --product $$product $(2) || exit 1; done

.PHONY: help demo test lint format soak benchmarks peers bench search-quality s3-test postgres-test browser-test \
	check-platforms docs api-check install tarball install-test dependencies clean

demo: dependencies ## Save, relate, ask and search, in Swift and with the tool
	$(call build,larder quick-start unit-of-work film-questions,$(SWIFT_FLAGS))
	sh docs/examples/demo.sh "$$(swift build --show-bin-path)"

help: ## List these targets
	@awk -F ':.* ## ' 'NF == 2 && /^[a-z]/ { printf "make %-16s %s\n", $$1, $$2 }' Makefile

test: dependencies ## Run the tests
	swift test $(SWIFT_FLAGS)

lint: ## Check the format and style of all code
	sh Tools/install-packages.sh shellcheck flake8 mypy eslint node-typescript
	swift format lint --strict --parallel --recursive $(CODE)
	shellcheck $(SCRIPTS)
	flake8 --max-line-length 100 Benchmarks/Peers/Python Tests/Browser
	mypy --strict --ignore-missing-imports --cache-dir .build/mypy Benchmarks/Peers/Python
	NODE_PATH=/usr/share/nodejs eslint Tools/LarderPage/page
	tsc -p Tools/LarderPage
	for file in Sources/*/*.c Tools/*/*.c; do \
		clang -fsyntax-only -Wall -Wextra -Wconversion -Werror -I "$${file%/*}/include" "$$file" || exit 1; \
	done
	clang -fsyntax-only -Wall -Wextra -Wconversion -Werror -Wno-unused-function -x c Sources/CLarderLMDB/shim.h

format: ## Format the Swift code
	swift format --in-place --parallel --recursive $(CODE)

soak: dependencies ## Run crashes, power cuts, damage, fuzzers and sanitizers for two hours; PARTS picks some
	sh Tools/install-packages.sh time curl openssl procps postgresql
	sh Tests/Soak/run.sh $(PARTS)

benchmarks: dependencies ## Build the benchmarks
	sh Tools/install-packages.sh sqlite3 libsqlite3-dev libsimdjson-dev
	LARDER_BENCHMARKS=1 swift build $(SWIFT_FLAGS)

peers:
	sh Benchmarks/Peers/Python/install.sh tantivy==0.27.0 sqlite-vec==0.1.9

# BASELINE is a copy of an earlier run's .build/benchmarks.
bench: peers ## Run the benchmarks; BASELINE=folder fails if a figure has fallen
	sh Tools/install-packages.sh postgresql
	$(MAKE) benchmarks SWIFT_FLAGS="-c release"
	sh Benchmarks/run.sh

# SciFact must be in LARDER_SAMPLE_DATA. The first run downloads a model and embeds it.
search-quality: .build/embeddings/sentences.floats ## Judge searches on SciFact
	$(MAKE) benchmarks SWIFT_FLAGS="-c release --product search-benchmark"
	.build/release/search-benchmark quality .build/embeddings

.build/embeddings/sentences.floats:
	sh Benchmarks/Peers/Python/install.sh onnxruntime 'tokenizers<1' numpy
	.build/peers/bin/python Benchmarks/Peers/Python/embed.py "$${LARDER_SAMPLE_DATA:?}/scifact" .build/embeddings

# The server comes from conda-forge.
s3-test: dependencies ## Test backups against an S3 server on loopback
	sh Tools/install-packages.sh curl openssl procps
	swift build --build-tests $(SWIFT_FLAGS)
	bash Tests/Servers/with-s3.sh sh -c 'swift test --skip-build --filter "DestinationTests|S3Tests" && .build/debug/soak backup 8'

# The tests that need a PostgreSQL, the library's with an upstream, a round of faults, and the change log's example.
postgres-test: dependencies ## Test with a PostgreSQL on loopback
	sh Tools/install-packages.sh postgresql jq
	swift build --build-tests $(SWIFT_FLAGS)
	bash Tests/Servers/with-postgres.sh sh -c \
		'swift test --skip-build --filter "^Larder(Postgres)?Tests\." && .build/debug/soak machines 1'
	PATH="$$(swift build --show-bin-path):$$PATH" bash docs/examples/Postgres/try.sh

browser-test: dependencies ## Drive the page of larder browse in headless Chromium
	sh Tools/install-packages.sh chromium chromium-driver python3-selenium
	$(call build,larder larder-network quick-start,$(SWIFT_FLAGS))
	PATH="$$(swift build --show-bin-path):$$PATH" /usr/bin/python3 -B -m unittest discover -s Tests/Browser

check-platforms: dependencies ## Type-check for macOS and musl, and test with LMDB 1.0 and 16 KB pages
	sh Tools/install-packages.sh python3-venv unzip
	swift build --build-tests $(SWIFT_FLAGS)
	bash Tests/Platforms/run.sh

docs: dependencies ## Build the reference in .build/docs
	sh Tools/install-packages.sh jq
	sh Tools/build-reference.sh

api-check: dependencies ## Fail if the public API of the commit BASE is broken
	sh Tools/install-packages.sh git jq
	bash Tools/check-api.sh "$(BASE)" $(SWIFT_FLAGS)

# The Swift runtime is linked in, so the tool runs where no Swift is installed.
install: dependencies ## Install the tool under PREFIX
	$(call build,larder larder-network,-c release --static-swift-stdlib --scratch-path .build/static)
	install -d "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(PREFIX)/share/bash-completion/completions" \
		"$(DESTDIR)$(PREFIX)/share/zsh/site-functions" "$(DESTDIR)$(PREFIX)/share/doc/larder"
	install -s .build/static/release/larder .build/static/release/larder-network "$(DESTDIR)$(PREFIX)/bin"
	install -m 644 Tools/README.txt "$(DESTDIR)$(PREFIX)/share/doc/larder"
	.build/static/release/larder completions bash > "$(DESTDIR)$(PREFIX)/share/bash-completion/completions/larder"
	.build/static/release/larder completions zsh > "$(DESTDIR)$(PREFIX)/share/zsh/site-functions/_larder"

tarball: ## Pack the tool in .build
	rm -rf .build/staged
	$(MAKE) install DESTDIR=.build/staged PREFIX=/larder
	cp Tools/README.txt .build/staged/larder
	name=larder-$$(.build/staged/larder/bin/larder --version | cut -d ' ' -f 2)-$$(uname -sm | tr 'A-Z ' 'a-z-') && \
		mv .build/staged/larder .build/staged/$$name && tar -czf .build/$$name.tar.gz -C .build/staged $$name

install-test: dependencies ## Use each product, and the installed tool, from outside the checkout
	sh Tools/install-packages.sh git unzip postgresql
	bash Tests/Install/run.sh

dependencies: ## Install the system libraries that are missing
	@sh Tools/install-packages.sh liblmdb-dev zlib1g-dev pkg-config libutf8proc-dev libstemmer-dev \
		libcurl4-openssl-dev libpq-dev libmicrohttpd-dev

clean: ## Remove .build
	rm -rf .build

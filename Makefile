PREFIX ?= /usr/local
SWIFT_FLAGS ?=
CODE = Package.swift Sources Tools Tests Benchmarks docs/examples

.PHONY: demo test lint format bench postgres-test install dependencies clean

# Saves models, reads them back, then dumps the store and loads the dump.
demo: dependencies
	swift build $(SWIFT_FLAGS)
	sh docs/examples/demo.sh "$$(swift build --show-bin-path)"

test: dependencies
	swift test $(SWIFT_FLAGS)

lint:
	swift format lint --strict --parallel --recursive $(CODE)

format:
	swift format --in-place --parallel --recursive $(CODE)

bench: dependencies
	sh Tools/install-packages.sh sqlite3
	swift build -c release
	swift run -c release --skip-build codec-benchmark
	swift run -c release --skip-build store-benchmark
	swift run -c release --skip-build tool-benchmark

# Follows a store into a PostgreSQL of its own, on a local socket.
postgres-test: dependencies
	sh Tools/install-packages.sh postgresql jq
	swift build --product larder
	PATH="$$(swift build --show-bin-path):$$PATH" bash docs/examples/Postgres/try.sh

# The Swift runtime is linked in, so the tool runs where no Swift is installed.
install: dependencies
	swift build -c release --static-swift-stdlib --product larder --scratch-path .build/static
	install -d "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(PREFIX)/share/bash-completion/completions" \
		"$(DESTDIR)$(PREFIX)/share/zsh/site-functions"
	install -s .build/static/release/larder "$(DESTDIR)$(PREFIX)/bin/larder"
	.build/static/release/larder completions bash > "$(DESTDIR)$(PREFIX)/share/bash-completion/completions/larder"
	.build/static/release/larder completions zsh > "$(DESTDIR)$(PREFIX)/share/zsh/site-functions/_larder"

dependencies:
	@sh Tools/install-packages.sh liblmdb-dev zlib1g-dev pkg-config

clean:
	rm -rf .build

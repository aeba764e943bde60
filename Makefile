# A thin front for CMake. Each target first installs the Debian or Ubuntu packages that it lacks.
BUILD ?= build
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
BENCH_FLAGS ?=
FUZZ_SECONDS ?= 600
FUZZ_FLAGS ?= -max_total_time=$(FUZZ_SECONDS)
FUZZ_TARGETS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
MUTATE_FLAGS ?=
PREFIX ?= /usr/local

# $(call compile,LINESIGHT_TESTS,TARGETS)
compile = cmake -B $(BUILD) -G Ninja --log-level=WARNING -DLINESIGHT_TESTS=$(1) $(CMAKE_FLAGS) && \
	cmake --build $(BUILD) --parallel $(JOBS) --target $(2)

.PHONY: all install package check-fresh demo test test-aarch64 coverage fuzz mutate lint bench clean
.NOTPARALLEL:

all:
	@scripts/install-packages build
	$(call compile,OFF,linesight library)

# Not every shell expands the ~ in PREFIX=~/.local.
install: override CMAKE_FLAGS += -DCMAKE_INSTALL_PREFIX="$$(realpath -ms -- "$(PREFIX:~/%=$(HOME)/%)")"
install:
	@scripts/install-packages build
	$(call compile,OFF,all)
	umask 022 && DESTDIR="$(DESTDIR)" cmake --install $(BUILD) --strip

package: override CMAKE_FLAGS += -DCMAKE_INSTALL_PREFIX=/usr
package:
	@scripts/install-packages build package
	$(call compile,OFF,all)
	cd $(BUILD) && umask 022 && cpack

check-fresh:
	@scripts/install-packages fresh
	scripts/check-fresh $(BUILD)

demo:
	@scripts/install-packages build encoder demo
	$(call compile,ON,linesight linesight-encode)
	@scripts/demo $(BUILD)

test:
	@scripts/install-packages build encoder package test
	$(call compile,ON,all)
	cd $(BUILD) && ctest --parallel $(JOBS) --output-on-failure
	LINESIGHT_BUILD=$(BUILD) $(PYTHON) -m pytest -q -rfEs -n $(JOBS) tests/cli

test-aarch64:
	@scripts/install-packages build clang-22 encoder test
	$(call compile,ON,linesight linesight-encode)
	@scripts/arm64-sysroot $(BUILD)/aarch64/sysroot
	cmake -B $(BUILD)/aarch64 -G Ninja --log-level=WARNING $(CMAKE_FLAGS) \
		-DCMAKE_TOOLCHAIN_FILE=cmake/aarch64.cmake
	cmake --build $(BUILD)/aarch64 --parallel $(JOBS)
	cd $(BUILD)/aarch64 && ctest --parallel $(JOBS) --output-on-failure
	LINESIGHT_BUILD=$(BUILD) $(PYTHON) -m pytest -q -rfEs -n $(JOBS) tests/cli/other_cpus.py

coverage:
	mkdir -p $(BUILD)-coverage
	find $(BUILD)-coverage -name '*.gcda' -delete
	$(MAKE) test BUILD=$(BUILD)-coverage CMAKE_FLAGS="$(CMAKE_FLAGS) -DLINESIGHT_COVERAGE=ON"
	$(PYTHON) scripts/coverage.py $(BUILD)-coverage

fuzz:
	@scripts/install-packages build encoder fuzz
	$(call compile,ON,linesight-encode)
	cmake -B $(BUILD)-fuzz -G Ninja --log-level=WARNING $(CMAKE_FLAGS) -DCMAKE_C_COMPILER=clang-22 \
		-DLINESIGHT_FUZZ=ON -DLINESIGHT_SANITIZE=address,undefined
	cmake --build $(BUILD)-fuzz --parallel $(JOBS) --target fuzzers
	$(PYTHON) tests/fuzz/seeds.py $(BUILD)/linesight-encode $(BUILD)-fuzz/fuzz/seeds
	scripts/fuzz $(BUILD)-fuzz $(JOBS) "$(FUZZ_TARGETS)" $(FUZZ_FLAGS)

mutate:
	@scripts/install-packages build test
	$(call compile,OFF,linesight)
	LINESIGHT_BUILD=$(BUILD) $(PYTHON) tests/cli/mutation.py $(MUTATE_FLAGS)

lint:
	@scripts/install-packages build encoder lint
	$(call compile,ON,linesight)
	PYTHON=$(PYTHON) scripts/lint $(BUILD) $(JOBS)

bench:
	@scripts/install-packages build encoder bench
	$(call compile,ON,linesight linesight-encode linesight-iterate)
	$(PYTHON) bench/bench.py --build $(BUILD) $(BENCH_FLAGS)

clean:
	rm -rf $(BUILD)

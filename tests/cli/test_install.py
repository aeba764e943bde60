"""What `cmake --install` and `cpack` make of the build. `make check-fresh` starts from a clone."""

import os
import re

import pytest

from conftest import BUILD, ROOT, Tool, run


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    stage = tmp_path_factory.mktemp("stage")
    run("cmake", "--install", BUILD, "--strip", "--prefix", "/opt/a b",
        env={**os.environ, "DESTDIR": str(stage)})
    return stage / "opt/a b"


def test_the_installed_copy_is_whole(prefix, linesight, tmp_path):
    commands = linesight("--list-cmds").stdout.replace(" ", "-").split()
    assert files(prefix) > {
        "share/man/man1/linesight.1.gz", "share/bash-completion/completions/linesight",
        "share/doc/linesight/copyright", "share/doc/linesight/docs/guide.md",
        "share/linesight/fleet/costliest-data.sql", "include/linesight.h",
        *(f"share/man/man1/linesight-{command}.1.gz" for command in commands)}
    assert len(list(prefix.glob("share/zsh/*/_linesight"))) == 1
    assert {"liblinesight.so", "linesight.pc"} < {path.name for path in prefix.glob("lib*/**/*")}
    assert os.access(prefix / "share/linesight/fleet/compare.py", os.X_OK)

    installed = Tool(prefix / "bin/linesight", tmp_path)
    run("tar", "-xf", ROOT / "examples/recordings.tar.xz", cwd=tmp_path)
    capture = ["before/perf.data", "--binaries", "."]
    assert "False sharing in jobs" in installed(*capture, cwd=tmp_path).stdout
    assert "jobs" in installed("html", "-o-", *capture, cwd=tmp_path).stdout


def test_the_package_holds_the_same_and_names_what_it_needs(prefix, tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path,
        umask=0o022)
    package, = tmp_path.glob("linesight_*.deb")
    assert run("dpkg-deb", "--field", package, "Recommends") == "linux-perf\n"
    needed = re.findall(r"(?:^|, )([^ ,\n]+)", run("dpkg-deb", "--field", package, "Depends"))
    assert {"libc6", "libzstd1", "libncursesw6"} < set(needed)
    assert not [name for name in needed if name.endswith("-dev")]
    modes = {line.split()[0] for line in run("dpkg-deb", "--contents", package).splitlines()}
    assert modes <= {"drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx"}
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    assert files(tmp_path / "root/usr") == files(prefix) | {"share/doc/linesight/changelog.gz"}

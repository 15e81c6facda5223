"""The README's examples run from each kind of package, installed outside the checkout."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
META = json.loads((ROOT / "META.json").read_text())

needs_git = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a Git checkout")


def run(*command, cwd=None):
    return subprocess.check_output(command, cwd=cwd, text=True).strip()


def build_package(kind, folder):
    return Path(run(ROOT / "packaging/build-package", kind, folder))


def run_example(installed, source=ROOT):
    """With the README and the warehouse of that source tree."""
    example = [sys.executable, Path(__file__).with_name("readme_example.py"), source]
    run(ROOT / "test/harness/with-server", "--installed", installed, *example)


def install_and_run_example(source, installed):
    """The README's two commands, but for where the files go."""
    pg_config = run("bash", "-c", ". test/harness/common.sh && find_pg_config", cwd=ROOT)
    run("make", "--silent", "--jobs=2", f"PG_CONFIG={pg_config}", cwd=source)
    run("make", "install", f"PG_CONFIG={pg_config}", f"DESTDIR={installed}", cwd=source)
    run_example(installed, source)


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    return build_package("deb", tmp_path_factory.mktemp("deb"))


def test_every_file_names_the_same_version():
    version = META["version"]
    short = version.rpartition(".")[0]
    provided = META["provides"]["paimon_fdw"]
    assert provided["version"] == version
    assert provided["file"].endswith(f"--{short}.sql")
    assert f"default_version = '{short}'" in (ROOT / "paimon_fdw.control").read_text()
    assert f'PAIMON_FDW_VERSION "{version}"' in (ROOT / "src/base/base.h").read_text()
    assert re.findall(r"(?m)^## (\S+)", (ROOT / "CHANGELOG.md").read_text())[0] == version


def test_the_debian_package(deb, tmp_path):
    run("dpkg-deb", "--extract", deb, tmp_path)
    run_example(tmp_path)


def test_the_debian_package_depends_on_what_it_links_or_loads(deb, tmp_path):
    run("dpkg-deb", "--extract", deb, tmp_path)
    [library] = tmp_path.rglob("*.so")
    needed = re.findall(r"NEEDED +(\S+)", run("objdump", "--private-headers", library))
    [loaded] = set(re.findall(rb"libroaring\.so[.\d]*", library.read_bytes()))
    needed.append(loaded.decode())
    folder = run("gcc", "-print-multiarch")
    owners = {run("dpkg-query", "-S", f"*/{folder}/{name}").partition(":")[0] for name in needed}
    depends = {item.split()[0] for item in run("dpkg-deb", "--field", deb, "Depends").split(",")}
    assert depends == owners | {f"postgresql-{library.parents[1].name}"}
    assert "Inst postgresql-" in run("apt-get", "install", "--simulate", "--reinstall", deb)


@needs_git
def test_the_archive_has_what_pgxn_reads(tmp_path):
    provided = META["provides"]["paimon_fdw"]
    with zipfile.ZipFile(build_package("archive", tmp_path)) as archive:
        for name in ("META.json", "LICENSE", "Makefile", provided["file"], provided["docfile"]):
            assert archive.read(f"paimon_fdw-{META['version']}/{name}")


@needs_git
@pytest.mark.compiles
def test_the_archive(tmp_path):
    archive = build_package("archive", tmp_path)
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(tmp_path)
    install_and_run_example(tmp_path / archive.stem, tmp_path / "installed")


@needs_git
@pytest.mark.compiles
def test_a_plain_clone(tmp_path):
    run("git", "clone", "--quiet", ROOT, tmp_path / "clone")
    install_and_run_example(tmp_path / "clone", tmp_path / "installed")
    assert run("git", "status", "--short", cwd=tmp_path / "clone") == ""

"""Build a self-contained app in dist/, for the system that this runs on: python3 installer/bootstrap.py bundle"""

import os
import plistlib
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Iterable, Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QIcon

from melograft.engine.files.opening import SONG_SUFFIXES
from melograft.engine.files.project import PROJECT_SUFFIX
from melograft.engine.live.sound.installed import soundfonts
from melograft.resources import RESOURCES

INSTALLER = Path(__file__).resolve().parent
ROOT = INSTALLER.parent
WORK, DIST = ROOT / "build" / "bundle", ROOT / "dist"
ICON = RESOURCES / "icons" / "melograft.svg"
IDENTIFIER = "org.melograft"
# Optional imports of torch and others, which a developer's environment may happen to hold.
UNWANTED = ("hypothesis", "matplotlib", "mypy", "numba", "PIL", "pytest", "scipy", "sklearn", "tkinter")


def main() -> None:
    if not find_spec("rtmidi"):  # which the bundle's users could not add
        sys.exit("python-rtmidi is missing, so the bundle would have no MIDI ports; see docs/install.md.")
    shutil.rmtree(WORK, ignore_errors=True)
    package = staged_package()
    name = "melograft" if sys.platform == "linux" else "Melograft"
    options: dict[str, Iterable[object]] = {
        "--name": [name],
        "--osx-bundle-identifier": [f"{IDENTIFIER}.Melograft"],
        "--paths": [package.parent],
        "--workpath": [WORK / "pyinstaller"],
        "--specpath": [WORK],
        "--distpath": [DIST],
        "--hidden-import": ["fluidsynth", "rtmidi", *modules_in(package)],
        "--exclude-module": UNWANTED,
        "--collect-all": ["chardet", "typst", "verovio"],
        "--copy-metadata": ["melograft"],
        "--add-data": [f"{package / 'resources'}:melograft/resources", f"{soundfont()}:share/soundfonts"],
        "--additional-hooks-dir": [INSTALLER / "hooks"],
        "--add-binary": [f"{library}:fluidsynth" for library in fluidsynth_libraries()],
    }
    arguments = [f"{option}={value}" for option, values in options.items() for value in values]
    if sys.platform != "linux":
        arguments += [
            f"--icon={icon_as_png()}",
            "--windowed" if sys.platform == "darwin" else "--hide-console=hide-early",
        ]
    if subprocess.call([sys.executable, "-m", "PyInstaller", "--noconfirm", *arguments, INSTALLER / "launcher.py"]):
        sys.exit("PyInstaller could not build the bundle; its reason is above.")

    app = DIST / name
    if sys.platform == "darwin":  # a signed .app must stay as it is, so the licences go in a folder with it
        declare_documents(app.with_suffix(".app"))
        subprocess.run(["codesign", "--force", "--deep", "--sign", "-", app.with_suffix(".app")], check=True)
        shutil.rmtree(app)
        app.mkdir()
        shutil.move(app.with_suffix(".app"), app)
    gather_licences(app)
    if sys.platform == "linux":
        shutil.copytree(INSTALLER / "linux", app, dirs_exist_ok=True)
        shutil.copy(ICON, app)
        drop_test_programs(app / "_internal" / "torch")
    print(app)


def staged_package() -> Path:
    """The package as it is installed, less its trainers: PyInstaller cannot follow an editable install."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    for package, folder in settings["tool"]["setuptools"]["package-dir"].items():
        place = WORK.joinpath("source", *package.split("."))
        shutil.copytree(ROOT / folder, place, ignore=shutil.ignore_patterns("__pycache__", "training"))
    return WORK / "source" / "melograft"


def modules_in(package: Path) -> Iterator[str]:
    """All are named, since many are loaded only when first used."""
    for path in package.rglob("*.py"):
        yield ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")


def soundfont() -> Path:
    """The one whose licence we ship."""
    for path in soundfonts():
        if path.stem == "FluidR3Mono_GM":
            return path
    sys.exit("The FluidR3Mono_GM SoundFont is missing; installer/bootstrap.py installs it.")


def fluidsynth_libraries() -> list[Path]:
    """PyInstaller adds whatever these link to."""
    if sys.platform == "win32":
        return list(Path(sys.prefix, "fluidsynth").rglob("*.dll"))
    if sys.platform == "darwin":
        prefix = subprocess.check_output(["brew", "--prefix", "fluid-synth"], text=True).strip()
        return [Path(prefix, "lib", "libfluidsynth.dylib")]
    return [Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "libfluidsynth.so.3")]


def icon_as_png() -> Path:
    """PyInstaller turns it into each system's own format."""
    application = QGuiApplication(["icon", "-platform", "offscreen"])
    QIcon(str(ICON)).pixmap(512).save(str(WORK / "icon.png"))
    application.shutdown()
    return WORK / "icon.png"


def declare_documents(app: Path) -> None:
    """So that the Finder opens projects with the app, and offers it for MIDI files. This breaks the app's signature."""
    path, project = app / "Contents" / "Info.plist", f"{IDENTIFIER}.project"
    settings = plistlib.loads(path.read_bytes())
    settings["UTExportedTypeDeclarations"] = [
        {
            "UTTypeIdentifier": project,
            "UTTypeDescription": "Melograft project",
            "UTTypeConformsTo": ["public.data", "public.content"],
            "UTTypeTagSpecification": {"public.filename-extension": [PROJECT_SUFFIX[1:]]},
        }
    ]
    settings["CFBundleDocumentTypes"] = [
        {
            "CFBundleTypeName": "Melograft project",
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Owner",
            "LSItemContentTypes": [project],
        },
        {
            "CFBundleTypeName": "MIDI or MusicXML file",
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "Alternate",
            "CFBundleTypeExtensions": [suffix[1:] for suffix in SONG_SUFFIXES],  # macOS has no type for some
        },
    ]
    path.write_bytes(plistlib.dumps(settings))


def drop_test_programs(torch: Path) -> None:
    """The Linux wheel carries 130 MB of them."""
    shutil.rmtree(torch / "test", ignore_errors=True)
    for program in (torch / "bin").iterdir():
        if program.is_file() and program.name != "torch_shm_manager":
            program.unlink()


def gather_licences(app: Path) -> None:
    folder = Path(shutil.copytree(INSTALLER / "licences", app / "licences"))
    texts = {folder / path.name: path for path in (ROOT / "LICENSE", RESOURCES / "fonts" / "OFL.txt")}
    texts |= {folder / "models" / card.name: card for card in (RESOURCES / "models").glob("*.md")}
    for home in (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)):
        texts |= {folder / "python" / path.name: path for path in home.glob("LICENSE.txt")}
    for distribution in metadata.distributions():
        for file in distribution.files or ():
            if file.parts[0].endswith(".dist-info") and re.search("(?i)licen[cs]e|copying|notice", str(file)):
                texts[folder.joinpath("python", distribution.name, *file.parts[1:])] = Path(file.locate())
    texts |= {folder / "system" / f"{path.parent.name}.txt": path for path in debian_copyrights(app)}
    for place, path in texts.items():
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, place)


def debian_copyrights(app: Path) -> set[Path]:
    if not shutil.which("dpkg-query"):
        return set()
    borrowed = [f"*/{path.name}" for path in app.rglob("*") if re.fullmatch(r"lib.*\.so[.\d]*|.*\.sf3", path.name)]
    owners = subprocess.run(["dpkg-query", "--search", *borrowed], capture_output=True, text=True).stdout
    return set(
        filter(os.path.exists, (Path("/usr/share/doc", x.split(":")[0], "copyright") for x in owners.splitlines()))
    )


if __name__ == "__main__":
    main()

import plistlib

from installer import bundle


def test_the_mac_app_owns_projects_and_is_offered_for_midi_files(tmp_path):
    (tmp_path / "Contents").mkdir()
    (path := tmp_path / "Contents" / "Info.plist").write_bytes(plistlib.dumps({"CFBundleExecutable": "Melograft"}))
    bundle.declare_documents(tmp_path)
    settings = plistlib.loads(path.read_bytes())
    [declared], [project, midi] = settings["UTExportedTypeDeclarations"], settings["CFBundleDocumentTypes"]
    assert declared["UTTypeTagSpecification"] == {"public.filename-extension": ["melograft"]}
    assert (project["LSItemContentTypes"], project["LSHandlerRank"]) == ([declared["UTTypeIdentifier"]], "Owner")
    assert {"mid", "midi", "kar"} <= set(midi["CFBundleTypeExtensions"]) and midi["LSHandlerRank"] == "Alternate"
    assert settings["CFBundleExecutable"] == "Melograft"

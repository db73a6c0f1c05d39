from presets._shared.desktop import command_for, notify


def test_text_is_never_part_of_the_applescript():
    command = command_for("darwin", "-e title", 'a" & (beep) & "')

    assert command[-3:] == ["--", "-e title", 'a" & (beep) & "']
    assert "beep" not in " ".join(command[:-3])


def test_text_is_never_markup_or_an_option_on_linux():
    assert command_for("linux", "-t", "<b>\\n</b>\n&")[-3:] == ["--", "-t", "&lt;b&gt;\\\\n&lt;/b&gt; &amp;"]


def test_a_missing_program_is_reported(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))

    assert notify("title", "body").endswith("is not installed")

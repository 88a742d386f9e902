"""The page, in headless Chromium."""

import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect, sync_playwright
from typer.testing import CliRunner

from entendre.build import build
from entendre.cli.main import app
from entendre.corpus import read_rows
from entendre.domain.build_files import read_domain_files
from entendre.text.tags import format_tagged

MARKUP = "<img src=x onerror=alert(1)>"
TIMER = "set a timer for twelve minutes"
SPY_ON_PLAYBACK = """
    const { start, stop } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function (...times) { window.played = times; start.apply(this, times); };
    AudioBufferSourceNode.prototype.stop = function () { window.played = null; stop.apply(this); };
"""
# The browser's noise suppression would remove the tones that the test model recognises.
DISABLE_AUDIO_PROCESSING = """
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
    navigator.mediaDevices.getUserMedia = () => open({ audio });
"""
DROP_FILES = """files => {
    const dataTransfer = new DataTransfer();
    files.forEach(([name, bytes]) => dataTransfer.items.add(new File([new Uint8Array(bytes)], name)));
    document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""
BOOKING = """
intents:
  Book: {data: [{sentences: ["book a table [for {guests}] [on {day}]"]}]}
lists:
  guests: {range: {from: 1, to: 9}}
  day: {values: [monday, friday]}
"""

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory, wav):
    (spoken := tmp_path_factory.mktemp("microphone") / "spoken.wav").write_bytes(wav(" " * 6, TIMER))
    arguments = [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={spoken}",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


@pytest.fixture
def page(browser):
    """A page that must raise no error, and request nothing from another host."""
    page, errors, urls = browser.new_page(), [], []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: urls.append(request.url))
    yield page
    page.close()
    assert not errors
    assert all(url.startswith(("http://127.0.0.1:", "data:", "blob:")) for url in urls)


def open_page(page, served):
    page.goto(served.url)
    expect(page.locator("#domain")).to_be_visible()


def choose_file(page, name, audio):
    page.set_input_files("#file", {"name": name, "mimeType": "audio/wav", "buffer": audio})


def send_text(page, text):
    """Returns the first card of the new entry."""
    page.fill("#text", text)
    page.press("#text", "Enter")
    return page.locator(".entry").first.locator("article").first


def mark_slot(card, words, name):
    select = "(input, words) => input.setSelectionRange(i = input.value.lastIndexOf(words), i + words.length)"
    card.locator("[name=text]").evaluate(select, words)
    card.get_by_role("button", name=name, exact=True).click()


def save_correction(card):
    card.get_by_role("button", name="Save").click()
    expect(card.locator(".saved-state")).to_have_text("Saved")


def download_file(page, label, directory):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    download.value.save_as(path := directory / download.value.suggested_filename)
    return path


def test_corrected_recordings_are_one_download_for_eval(page, served, wav, tone_model, tmp_path, monkeypatch):
    monkeypatch.setenv("ENTENDRE_CACHE", str(tmp_path / "cache"))
    open_page(page, served)
    choose_file(page, "prise é.wav", wav(TIMER))
    timer = page.locator("article").last
    timer.locator("summary").click()
    timer.locator("[name=text]").fill("Set a timer for Twenty minutes.")
    timer.get_by_role("button", name="Save").click()
    expect(timer.get_by_role("alert")).to_contain_text("must be in the text")

    choose_file(page, "prise é.wav", wav("stop"))
    expect(page.locator(".intent")).to_have_text(["Stop", "StartTimer"])
    page.locator("article summary").first.click()
    save_correction(page.locator("article").first)
    page.reload()
    expect(page.locator(".saved-state")).to_have_text(["Saved", "Not saved"])
    timer.locator("[name=heard]").fill("twenty")
    save_correction(timer)

    archive = download_file(page, "Download recordings", tmp_path)
    zipfile.ZipFile(archive).extractall(tmp_path / "unpacked")
    for corpus in (archive, tmp_path / "unpacked"):
        first, second = read_rows(corpus)
        assert (first.text, first.slots[0].value) == ("Set a timer for <minutes Twenty > minutes.", 20)
        assert (first.intent, second.intent, first.audio.name) == ("StartTimer", "Stop", "prise é.wav")
        assert [first.audio.read_bytes(), second.audio.read_bytes()] == [wav(TIMER), wav("stop")]
    assert CliRunner().invoke(app, ["data", "check", str(archive)]).exit_code == 0
    assert "50.0" in CliRunner().invoke(app, ["eval", str(tone_model), str(archive)]).output


def test_a_rejected_sentence_is_annotated_and_exported_as_an_example(page, served, tmp_path):
    open_page(page, served)
    page.locator("#domain .example").first.click()
    page.press("#text", "Enter")
    expect(page.locator(".intent")).to_have_text("SwitchLights")
    card = send_text(page, "Make the Lounge 40 bright")
    expect(card.locator(".asr-text")).to_have_text("make the lounge forty bright")
    expect(card.locator(".reason")).to_contain_text("no match")
    card.locator("summary").click()
    card.locator("[name=intent]").fill("SetBrightness")
    mark_slot(card, "bright", "room")
    expect(card.get_by_role("alert")).to_contain_text("'bright' is not a value of the slot 'room'")
    card.locator(".remove").press("Enter")
    expect(card.locator(".add")).to_be_focused()
    mark_slot(card, "oung", "room")
    mark_slot(card, "40", "brightness")
    expect(card.locator("[name=value]").first).to_have_attribute("placeholder", "living room")
    save_correction(card)
    expect(card.get_by_role("button", name="Save")).to_be_focused()
    (example,) = read_domain_files([download_file(page, "Download examples", tmp_path)], None).examples
    assert format_tagged(example.tokens) == "Make the <room Lounge > <brightness 40 > bright"
    assert example.tokens[-1].name == "SetBrightness"

    send_text(page, "turn on the kitchen lights and set a timer for 5 minutes")
    expect(page.locator(".entry").first.locator(".intent")).to_have_text(["SwitchLights", "StartTimer"])


def test_a_narrow_screen_shows_every_label_and_playback_stops(page, served, wav):
    page.set_viewport_size({"width": 390, "height": 800})
    page.add_init_script(SPY_ON_PLAYBACK)
    open_page(page, served)
    page.evaluate(DROP_FILES, [["a.wav", list(wav("stop"))], ["b.wav", list(wav("dim lounge lights to ten percent"))]])
    expect(page.locator(".intent")).to_have_text(["SetBrightness", "Stop"])
    expect(page.locator(".values li")).to_have_text(["room living room", "brightness 10"], use_inner_text=True)
    expect(page.locator(".slot")).to_have_count(2)
    assert page.locator(".slot > *").evaluate_all("labels => labels.every(own => own.scrollWidth <= own.clientWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    click_slot = "() => { document.querySelector('.slot').click(); return played; }"
    assert page.evaluate(click_slot) == pytest.approx([0, 0.3 + 4 * 0.08, 6 * 0.08], abs=0.1)
    click_both = "() => { for (const own of ['.slot', '.play']) document.querySelector(own).click(); return played; }"
    assert page.evaluate(click_both) is None


def test_live_speech_shows_partial_words_and_then_a_card(page, served):
    page.add_init_script(DISABLE_AUDIO_PROCESSING)
    open_page(page, served)
    page.evaluate("""() => {
        const line = document.getElementById("partial");
        window.partials = [];
        new MutationObserver(() => partials.push(line.textContent)).observe(line, { childList: true });
    }""")
    page.click("#live")
    card = page.locator("article", has_text="StartTimer").last
    expect(card.locator(".slot b")).to_have_text("12")
    page.click("#live")
    expect(page.locator("#live")).to_have_text("Speak live")
    assert any(text and TIMER.startswith(text) for text in page.evaluate("partials"))
    with page.expect_download() as download:
        page.locator(".entry", has_text="StartTimer").last.locator(".download").click()
    assert served.model.understand(download.value.path()).text == TIMER


def test_a_recording_outlives_a_failed_request(page, served):
    def drop_after_speech(socket):
        socket.on_message(lambda message: isinstance(message, bytes) and socket.close())
        socket.send('{"type": "speech_started", "start": 0}')

    page.route_web_socket("**/v1/stream", drop_after_speech)
    open_page(page, served)
    page.route("**/v1/utterances", lambda route: route.abort())
    page.click("#record")
    expect(page.locator("#record")).to_have_text("Stop")
    page.wait_for_timeout(1500)
    page.click("#record")
    expect(page.locator(".error")).to_contain_text("The server cannot be reached")
    page.route("**/v1/utterances", lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"))
    page.click(".retry")
    expect(page.locator(".error")).to_contain_text("a proxy in front of it, returned HTTP 502")
    page.unroute_all()
    page.click(".retry")
    expect(page.locator("article .wave path")).to_have_attribute("d", re.compile("M0"))
    expect(page.locator(".error")).to_be_hidden()
    page.click("#live")
    expect(page.locator(".entry", has_text="live.wav")).to_contain_text("The connection to the server was lost")


def test_a_conversation_fills_its_state_and_an_edit_of_the_domain_goes_live(page, serve, tone_base, tmp_path):
    (domain := tmp_path / "domain.yaml").write_text(BOOKING)
    open_page(page, serve(tone_base, watch=(domain,)))
    page.check("#conversation")
    state = page.locator("#dialogue-slots li")
    send_text(page, "book a table")
    expect(state).to_have_text(["day ?", "guests ?"])
    expect(send_text(page, "Friday").locator(".intent")).to_have_text("Answer")
    expect(state).to_have_text(["day friday", "guests ?"])

    domain.write_text(BOOKING.replace("{day}", "{dya}"))
    expect(page.locator("#build-error")).to_contain_text("domain.yaml:3")
    send_text(page, "4")
    expect(state).to_have_text(["day friday", "guests 4"])
    domain.write_text(BOOKING.replace("monday", "sunday"))
    expect(page.locator("#domain")).to_contain_text("sunday")
    expect(page.locator("#build-error")).to_be_hidden()
    send_text(page, "book a table on sunday")
    expect(state).to_have_text(["day sunday", "guests 4"])
    page.click("#new-conversation")
    expect(state).to_have_count(0)


def test_markup_stays_text_and_the_token_is_asked_for(page, serve, tone_base, demo_folder, wav, tmp_path):
    domain = (demo_folder / "home.yaml").read_text().replace("out: living room", f'out: "{MARKUP}"')
    (tmp_path / "domain.yaml").write_text(domain)
    build(tmp_path / "domain.yaml", tmp_path / "model", str(tone_base))
    page.goto(serve(tmp_path / "model", token="sesame").url)
    for token, expected in (("barley", "The token is wrong. Enter the server's token."), ("sesame", "")):
        page.fill("#token", token)
        page.click("text=Use it")
        expect(page.locator("#status")).to_have_text(expected)
    choose_file(page, f"{MARKUP}.wav", wav("turn on the lounge lights"))
    expect(page.locator(".slot b").last).to_have_text(MARKUP)
    expect(page.locator(".input")).to_contain_text(MARKUP)
    assert not page.locator("img").count()
    choose_file(page, "notes.wav", b"no audio")
    expect(page.locator(".error").first).to_contain_text("not an audio file")


def test_the_openapi_page_works_offline(page, served):
    page.goto(f"{served.url}/docs")
    expect(page.locator("[data-path='/v1/understand']")).to_be_visible()

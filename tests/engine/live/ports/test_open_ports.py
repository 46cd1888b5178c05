"""Real ports on a JACK server."""

from contextlib import closing
from unittest import mock

import pytest

from melograft.engine.live.ports import open_ports
from melograft.engine.live.ports.open_ports import Ports
from tests.stage import Peer, jack_connections, jack_server, on_linux

pytestmark = [pytest.mark.live, on_linux]


@pytest.fixture
def ports():
    with jack_server(), closing(Ports()) as ports:
        yield ports


def test_the_output_is_found_by_name_after_our_own_inputs_have_changed_its_number(ports):
    with Peer("gone") as gone, Peer("Flügel ピアノ") as daw:
        gone.unplug()  # our inputs take its place in JACK's list
        ports.scan([], daw.in_port)
        assert [name.strip() for name in jack_connections("Melograft:Melograft out")] == [daw.in_port]


def test_a_port_that_moves_while_it_is_opened_is_opened_at_the_next_scan(ports):
    with Peer("first") as first, Peer("daw") as daw, Peer("last"):
        numbers, looks = open_ports._numbers, []

        def look_then_unplug(client):
            found = numbers(client)
            if daw.in_port in found:
                looks.append(client)
            if len(looks) == 2:
                first.unplug()
            return found

        inputs = [open_ports.OWN_PORT, "first:out", "daw:out", "last:out"]
        with mock.patch.object(open_ports, "_numbers", look_then_unplug):
            ports.scan(inputs, daw.in_port)
        assert not ports.output
        ports.scan(inputs, daw.in_port)
        assert [name.strip() for name in jack_connections("Melograft:Melograft out")] == [daw.in_port]


def test_names_are_read_as_utf8_where_the_library_would_take_latin1(ports):
    with Peer("Flügel ピアノ") as piano:
        ports.scan([], "")
        with mock.patch("sys.platform", "win32"):
            ports.scan([], "")
        assert piano.out_port in ports.inputs

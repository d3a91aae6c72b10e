# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""QUIC Initials through `scan`: a name is reported once, at the packet that completes it."""

import os
from itertools import pairwise, permutations, product
from random import Random

import pytest
from support.flows import Flow
from support.messages import LONGEST_NAME, client_hello, extension, hello_of, server_name
from support.quic import (
    HANDSHAKE,
    PADDING,
    PING,
    RETRY,
    WIDTHS,
    ZERO_RTT,
    ack,
    crypto,
    initial,
    long_header,
    opaque_packet,
    open_initial,
)
from support.scanning import Case, Scanner

guest = pytest.mark.guest

NAME, OTHER, UNLISTED = "listed.test", "other.test", "unlisted.test"
FOUND, OTHER_FOUND = [f"quic {NAME}"], [f"quic {OTHER}"]
DCID, NEXT_DCID, SERVER_ID, SCID = b"first id", b"second id", b"the server's id", b"client"
HELLO = client_hello(NAME)
REASSEMBLED_BYTES = 4096
VERSIONS = (1, 2)


@pytest.fixture
def listed(write_list):
    return write_list("list", NAME, OTHER, LONGEST_NAME, "example.com")


@pytest.fixture(params=["drop", "flag"])
def lists(request, listed):
    """A flagged connection goes on, so it is remembered in another way than a dropped one."""
    return ["--flag", listed] if request.param == "flag" else [listed]


@pytest.fixture
def scanner(tmp_path):
    return Scanner(tmp_path)


def sent(label, datagrams, expected=()):
    return Case(label, list(map(Flow(443).datagram, datagrams)), expected)


def whole(name=NAME, dcid=DCID, **options):
    return initial(dcid, SCID, crypto(0, client_hello(name)), **options)


def parts(hello, *cuts):
    return [crypto(start, hello[start:end]) for start, end in pairwise((0, *cuts, len(hello)))]


def flight(hello, *cuts, dcid=DCID, scid=SCID, **options):
    frames = enumerate(parts(hello, *cuts))
    return [initial(dcid, scid, frame, number, **options) for number, frame in frames]


def hello_ending_name_at(end, after=0):
    def build(filler):
        return [extension(21, bytes(filler)), server_name(NAME)]

    return hello_of([*build(end - len(hello_of(build(0)))), extension(0x3A3A, bytes(after))])


@pytest.fixture(params=[(1, "rfc9001"), (2, "rfc9369")], ids=lambda param: param[1])
def vector(request, pytestconfig):
    version, rfc = request.param
    name = f"vectors/quic-v{version}-{rfc}-client-initial.tsv"
    path = pytestconfig.rootpath / os.environ.get("BLOOMXDP_DATA", "../shared/data") / name
    if not path.exists():
        pytest.skip(f"needs {name} under BLOOMXDP_DATA")
    rows = dict(line.split("\t") for line in path.read_text().splitlines() if line[0] != "#")
    fields = {key: value if key == "sni" else bytes.fromhex(value) for key, value in rows.items()}
    return fields | {"version": version}


def test_the_builder_agrees_with_the_rfc(vector):
    dcid, frame, packet = vector["dcid"], vector["crypto_frame"], vector["protected_packet"]
    assert initial(dcid, b"", frame, 2, vector["version"]) == packet
    assert open_initial(packet, dcid, "client").frames == frame.ljust(1162, PADDING)


@guest
def test_the_rfc_vector(vector, scanner, listed):
    packet, expected = vector["protected_packet"], [f"quic {vector['sni']}"]
    cases = [Case(f"IPv{ip}", [Flow(443, ip).datagram(packet)], expected) for ip in (4, 6)]
    scanner.check(cases, listed)


class RandomConnection:
    """`due` is the index in `packets` of the one that completes the hello up to the name."""

    def __init__(self, random, flow, name):
        self.random, self.flow, self.name = random, flow, name
        self.version = random.choice(VERSIONS)
        self.dcid = self.first_dcid = random.randbytes(random.randint(8, 20))
        self.scid, self.token = self.new_id(), random.randbytes(random.choice((0, 0, 1, 64, 300)))
        self.number = random.choice((0, 1, 200, 60000, 2**31))
        self.packets, self.due = [], None
        self.hello = client_hello(name, random, random.choice((32, 1216, 3400)))
        self.name_end = self.hello.index(name.encode()) + len(name)
        if random.random() < 0.25:
            self.retry()
        self.send_hello()

    def new_id(self):
        return self.random.randbytes(self.random.randint(0, 20))

    def retry(self):
        early = self.initial([(0, self.random.randrange(min(self.name_end, 900)))], 1200)
        # An ID of a byte or none could be that of the port's last connection too.
        self.dcid = self.first_dcid = self.random.randbytes(self.random.randint(4, 20))
        self.token = self.random.randbytes(self.random.randint(1, 200))
        answer = long_header(RETRY, self.scid, self.dcid, self.version) + self.token + bytes(16)
        self.packets += [self.flow.datagram(early), self.flow.datagram(answer, reply=True)]

    def take_servers_id(self):
        self.dcid = self.new_id()
        options = {"version": self.version, "side": "server", "first_dcid": self.first_dcid}
        answer = initial(self.scid, self.dcid, ack(), size=0, **options)
        self.packets.append(self.flow.datagram(answer, reply=True))

    def spans(self):
        random, size = self.random, len(self.hello)
        cuts = {0, size, *random.sample(range(size), random.choice((0, 3, 30)))}
        cuts |= {*range(0, size, 900), self.name_end - random.randrange(len(self.name))}
        spans = [
            (max(0, start - random.choice((0, 0, 1, 70))), end)
            for start, end in pairwise(sorted(cuts))
        ]
        spans += random.choices(spans, k=random.randrange(4))
        return random.sample(spans, len(spans))

    def filler(self):
        random = self.random
        ecn, width = random.choice(((), (1, 70, 20000))), random.choice(WIDTHS)
        acknowledgement = ack(random.randint(20, 99), random.randrange(10), ecn, width)
        return random.choice((b"", PING, PADDING * random.randint(1, 140), acknowledgement))

    def initial(self, spans, size):
        random, frames = self.random, [self.filler()]
        for start, end in spans:
            frames += [crypto(start, self.hello[start:end], random.choice(WIDTHS)), self.filler()]
        self.number += 1
        return initial(
            *(self.dcid, self.scid, frames, self.number, self.version, self.token, size),
            first_dcid=self.first_dcid,
            number_bytes=random.randint((self.number.bit_length() + 7) // 8, 4),
            width=random.choice(WIDTHS),
            fixed_bit=random.random() < 0.9,
        )

    def early_data(self):
        body = self.random.randbytes(self.random.randint(20, 100))
        packet = opaque_packet(ZERO_RTT, self.dcid, self.scid, body, self.version)
        return packet if self.random.random() < 0.2 else b""

    def datagram(self, spans):
        middle = self.random.choice((0, self.random.randint(0, len(spans))))
        start = self.early_data() + (self.initial(spans[:middle], 0) if middle else b"")
        end = self.early_data()
        rest = self.initial(spans[middle:], max(0, 1200 - len(start) - len(end)))
        return self.flow.datagram(start + rest + end)

    def send_hello(self):
        spans, missing = self.spans(), set(range(self.name_end))
        while spans:
            batch = [spans.pop()]
            while spans and len(batch) < 8 and sum(end - at for at, end in batch) < 500:
                batch.append(spans.pop())
            missing.difference_update(*(range(*span) for span in batch))
            if not missing and self.due is None:
                self.due = len(self.packets)
            self.packets += [self.datagram(batch)] * self.random.choice((1, 1, 1, 2))
            if self.dcid == self.first_dcid and self.random.random() < 0.2:
                self.take_servers_id()


@pytest.mark.parametrize("seed", [pytest.param(0, marks=guest), 1, 2, 3])
def test_shuffled_split_and_encrypted_hellos(scanner, lists, seed):
    random, packets, expected = Random(seed), [], []
    for _ in range(300 if seed else 30):
        port = random.choice((443, 53, random.randint(1, 65535)))
        flow = Flow(port, random.choice((4, 6)))
        for _ in range(random.choice((1, 1, 2, 3))):
            name = random.choice((NAME, OTHER, LONGEST_NAME, UNLISTED))
            connection = RandomConnection(random, flow, name)
            if name != UNLISTED:
                expected.append((len(packets) + connection.due + 1, "quic", name))
            packets += connection.packets
    [rows] = scanner.groups([packets], *lists)
    assert [(row.frame, row.kind, row.subject) for row in rows] == expected


def test_every_length_of_the_ids(scanner, listed):
    cases = []
    for version, to, by in product(VERSIONS, range(21), range(21)):
        packets = flight(HELLO, 99, dcid=b"d" * to, scid=b"s" * by, version=version)
        cases.append(sent(f"v{version}, {to}, {by}", packets, FOUND))
    scanner.check(cases, listed)


def test_a_hello_cut_at_every_offset(scanner, listed):
    cases = []
    for at, step in product(range(1, len(HELLO)), (1, -1)):
        frames = parts(HELLO, at)[::step]
        cases.append(sent(f"frames, {at}, {step}", [initial(DCID, SCID, frames)], FOUND))
        cases.append(sent(f"packets, {at}, {step}", flight(HELLO, at)[::step], FOUND))
    scanner.check(cases, listed)


def test_packets_in_every_order(scanner, lists):
    packets = flight(hello_ending_name_at(4000), 1000, 2000, 3000, 3995)
    orders = permutations(range(len(packets)))
    scanner.check((sent(str(at), [packets[n] for n in at], FOUND) for at in orders), *lists)


def test_a_frame_for_each_byte(scanner, listed):
    frames = parts(HELLO, *range(1, len(HELLO)))[::-1]
    scanner.check([sent("backwards", [initial(DCID, SCID, frames)], FOUND)], listed)


def test_one_missing_byte_is_not_taken_from_another_connection(scanner, listed):
    cases = []
    for at in range(len(HELLO)):
        before, _, after = parts(HELLO, at, at + 1)
        cases.append(sent("whole", [whole()], FOUND))
        cases.append(sent(f"without {at}", [initial(DCID, SCID, [before, after])]))
    scanner.check(cases, listed)


def test_the_limit_of_reassembly(scanner, listed):
    cases = []
    for end, step in product(range(REASSEMBLED_BYTES - 70, REASSEMBLED_BYTES + 20), (1, -1)):
        packets = flight(hello_ending_name_at(end, 2000), *range(1000, 6000, 1000))[::step]
        cases.append(sent(f"{end}, {step}", packets, FOUND if end <= REASSEMBLED_BYTES else []))
    scanner.check(cases, listed)


def test_a_name_is_matched_as_in_tls(scanner, listed):
    misses = (None, UNLISTED, f"{NAME}x", NAME[1:], f"{NAME}.test")
    cases = [sent(name, [whole(name)], FOUND) for name in (NAME.upper(), f"{NAME}.")]
    scanner.check(cases + [sent(str(name), [whole(name)]) for name in misses], listed)


def test_what_may_share_a_datagram_with_an_initial(scanner, listed):
    handshake = opaque_packet(HANDSHAKE, DCID, SCID, bytes(40))
    short_header = b"\x40" + DCID + bytes(30)
    ends = (handshake, short_header, bytes(1), bytes(900), b"\xff" * 900, whole()[:50])
    cases = [sent(f"before {end[:8]}", [whole(size=0) + end], FOUND) for end in ends]
    starts = (handshake, initial(DCID, SCID, PING, size=0) * 20, whole(side="server", size=0))
    cases += [sent(f"after {start[:8]}", [start + whole()], FOUND) for start in starts]
    scanner.check(cases, listed)


def test_noise_between_the_packets_of_a_hello(scanner, listed):
    first, last = flight(HELLO, 99)
    noises = [first[:30] + Random(seed).randbytes(1170) for seed in range(1000)]
    scanner.check((sent(str(n), [first, it, last], FOUND) for n, it in enumerate(noises)), listed)


def test_a_retry_to_an_id_of_any_length(scanner, lists):
    first = flight(HELLO, 99)[0]
    cases = [
        sent(str(size), [first, *flight(HELLO, 50, dcid=b"r" * size, token=b"token")], FOUND)
        for size in range(21)
    ]
    scanner.check(cases, *lists)


def test_a_hello_sent_again_after_a_retry_is_judged_again(scanner, listed):
    flow = Flow(443)
    retry = long_header(RETRY, SCID, SERVER_ID) + b"token" + bytes(16)
    again = whole(dcid=SERVER_ID, number=1, token=b"token")
    packets = [flow.datagram(whole()), flow.datagram(retry, reply=True), flow.datagram(again)]
    scanner.check([Case("retry", packets, FOUND * 2)], "--flag", listed)


def test_a_packet_number_cut_short_after_an_acknowledgement(scanner, listed):
    """RFC 9000, 17.1: only the low bytes need be sent once the server has acknowledged one."""
    cases, (start, end) = [], parts(HELLO, 99)
    for number, size in ((255, 1), (700, 1), (70000, 2), (2**30, 1)):
        flow = Flow(443)
        answer = initial(SCID, SERVER_ID, ack(number), side="server", first_dcid=DCID)
        last = initial(SERVER_ID, SCID, end, number + 1, first_dcid=DCID, number_bytes=size)
        packets = [flow.datagram(initial(DCID, SCID, start, number))]
        packets += [flow.datagram(answer, reply=True), flow.datagram(last)]
        cases.append(Case(f"{number + 1} in {size} bytes", packets, FOUND))
    scanner.check(cases, listed)


def test_two_connections_at_once_from_one_port(scanner, listed):
    """RFC 9000, 5.2: IDs tell connections apart, so a client may use one socket for them all."""
    one, other = flight(HELLO, 99), flight(client_hello(OTHER), 99, dcid=NEXT_DCID, scid=b"next")
    cases = [
        sent("in turn", [*one, *other], FOUND + OTHER_FOUND),
        sent("alternating", [one[0], other[0], one[1], other[1]], FOUND + OTHER_FOUND),
        sent("nested", [one[0], *other, one[1]], OTHER_FOUND + FOUND),
    ]
    scanner.check(cases, listed)


@guest
def test_what_is_no_clients_initial_matches_nothing(scanner, listed):
    random, cases = Random(0), []
    for version in VERSIONS:
        packet = whole(version=version)
        others = {"a server's": whole(version=version, side="server")}
        others["another ID's keys"] = whole(version=version, first_dcid=NEXT_DCID)
        others["a long ID"] = whole(dcid=bytes(21), version=version)
        for bits in (0x10, 0x20, 0x30, 0x80):
            others[f"first byte ^ {bits}"] = bytes([packet[0] ^ bits]) + packet[1:]
        for number in (0, 2, 0xFF00001D, 0x709A50C4, 0x1A2A3A4A, 0x51303436):
            others[f"version {number:x}"] = packet[:1] + number.to_bytes(4, "big") + packet[5:]
        others |= {f"cut at {at}": packet[:at] for at in range(len(packet))}
        for at in range(300):
            others[f"noise {at}"] = packet[: at % 60] + random.randbytes(1200 - at % 60)
        cases += [sent(f"v{version}, {label}", [data]) for label, data in others.items()]
        cases.append(sent(f"v{version}, intact", [packet], FOUND))
    scanner.check(cases, listed)


def test_garbage_under_the_right_keys_matches_nothing(scanner, listed):
    random, frame = Random(0), crypto(0, HELLO)
    payloads = [frame[:at] for at in range(len(frame))]
    payloads += [crypto(0, HELLO[:at]) for at in range(len(HELLO))]
    payloads += [crypto(2**bits, HELLO) for bits in range(62)]
    payloads += [crypto(0, random.randbytes(size)) for size in range(1000)]
    payloads += [bytes(random.choices(b"\0\1\2\3\6\x1c\x40\xff", k=size)) for size in range(1000)]
    cases = [sent(data[:20].hex(), [initial(DCID, SCID, data, size=0)]) for data in payloads]
    scanner.check([*cases, sent("intact", [whole()], FOUND)], listed)

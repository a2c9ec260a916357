"""How work is divided: a topic's partitions among consumers, and keys among a cluster's nodes."""

from collections.abc import Sequence

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from helpers.lab.diagrams._drawing import SMALL, Drawing, Fill, clip

__all__ = ["keys_to_nodes", "partitions"]

_FILLS = (Fill.BLUE, Fill.ORANGE, Fill.GREEN)
_OFFSETS_DRAWN = 4
# The even thirds that a new cluster of three is given.
_NODES = {
    name: range(
        round(third * REDIS_CLUSTER_HASH_SLOTS / 3),
        round((third + 1) * REDIS_CLUSTER_HASH_SLOTS / 3),
    )
    for third, name in enumerate("ABC")
}


def partitions(places: Sequence[tuple[int, int, str]], owned: Sequence[Sequence[int]]) -> Drawing:
    """Messages, each as (partition, offset, key), and the partitions that each consumer owns."""
    owners = {partition: owner for owner, its in enumerate(owned) for partition in its}
    numbers = sorted({*owners, *(partition for partition, _, _ in places)})
    keys = {number: [key for at, _, key in sorted(places) if at == number] for number in numbers}
    alt = [f"Partition {n} holds {', '.join(keys[n]) or 'nothing'}." for n in numbers]
    alt += [f"Consumer {owner + 1} owns {list(its)}." for owner, its in enumerate(owned)]
    drawing = Drawing(
        "A topic, and the group that reads it",
        26 + 48 * len(numbers),
        " ".join(alt),
        caption="Each row is a partition, and grows to the right. Messages keep their order along "
        "a row, but not between rows.",
    )
    for offset in range(_OFFSETS_DRAWN):
        drawing.label(64 + 68 * offset, 10, f"offset {offset}")
    middles: dict[int, float] = {number: 44 + 48 * row for row, number in enumerate(numbers)}
    for number, y in middles.items():
        drawing.text(16, y, number, bold=True)
        drawing.box(30, y - 20, 68 * _OFFSETS_DRAWN, 40, fill="none", dashed=True)
    for number, offset, key in places:
        if offset < _OFFSETS_DRAWN:
            label = "\n".join(clip(word, 8) for word in key.replace("-", "- ", 1).split()[:2])
            fill = _FILLS[owners.get(number, 0) % len(_FILLS)]
            drawing.box(30 + 68 * offset, middles[number] - 20, 68, 40, label, fill, size=SMALL)
    for owner, its in enumerate(owned):
        if its:
            y = sum(middles[number] for number in its) / len(its)
            fill = _FILLS[owner % len(_FILLS)]
            drawing.box(344, y - 18, 88, 36, f"consumer {owner + 1}", fill, size=SMALL)
            for number in its:
                drawing.arrow((304, middles[number]), (343, y + (middles[number] - y) / 4))
    return drawing


def keys_to_nodes(keys: Sequence[str]) -> Drawing:
    """Each key's slot, and the node that would hold it in a new cluster of three."""
    placed = sorted((key_slot(key.encode()), key) for key in keys)
    homes = {slot: name for slot, _ in placed for name, held in _NODES.items() if slot in held}
    height = max(32 * len(placed), 160)
    drawing = Drawing(
        "From key to slot, and from slot to node",
        height + 28,
        " ".join(f"{key} is in slot {slot}, on node {homes[slot]}." for slot, key in placed),
    )
    for x, heading in [(60, "key"), (200, "slot"), (364, "node, and its slots")]:
        drawing.label(x, 10, heading)
    fills, node_ys = dict(zip(_NODES, _FILLS, strict=True)), {}
    for third, (name, held) in enumerate(_NODES.items()):
        node_ys[name] = 24 + (third + 0.5) * height / 3
        label = f"{name}\n{held[0]:,}–{held[-1]:,}"
        drawing.box(298, node_ys[name] - 23, 132, 46, label, fills[name])
    for slot, name in homes.items():
        rows = {
            key: 24 + (row + 0.5) * height / len(placed)
            for row, (its_slot, key) in enumerate(placed)
            if its_slot == slot
        }
        y = sum(rows.values()) / len(rows)
        for key, key_y in rows.items():
            drawing.text(108, key_y, clip(key, 12), SMALL, "end", mono=True)
            drawing.arrow((114, key_y), (165, y + (key_y - y) / 3))
        drawing.box(166, y - 13, 68, 26, f"{slot:,}", fills[name])
        drawing.arrow((235, y), (297, node_ys[name] + (y - node_ys[name]) / 5))
    return drawing

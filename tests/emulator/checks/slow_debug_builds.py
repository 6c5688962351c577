"""The same shapes built with -G, where nothing is inlined and every intrinsic is a call."""

import checked


class DebugBuilds(checked.CheckedCase):
    def test_addresses(self):
        self.assert_shapes("addresses", "-G")

    def test_unwritten_memory(self):
        self.assert_shapes("unwritten", "-G")

    def test_barriers(self):
        # The shuffle's result leaves through a call, where its use cannot be followed.
        self.assert_shapes("barriers", "-G", unseen=["shuffle_from_absent_lane"])

    def test_races(self):
        # Nor can an atomic's target or result, so these pass for a peek and for a tested counter.
        self.assert_shapes(
            "races", "-G", unseen=["atomics_read_early", "count_read_by_last_thread"]
        )

    def test_hand_overs(self):
        self.assert_shapes("hand_overs", "-G")

    def test_optimised_host_code(self):
        self.assert_shapes("host", "-O2")

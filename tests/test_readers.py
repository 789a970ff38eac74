import re

import pytest
from helpers import texts
from hypothesis import given
from hypothesis import strategies as st
from readers import READERS, check


@pytest.mark.parametrize("reader", READERS)
@given(data=st.data())
def test_a_damaged_text_is_read_or_refused_with_our_error(reader, data):
    pieces = re.findall(r"\w+|\W", data.draw(st.sampled_from(READERS[reader][1])))
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(pieces)))
        pieces[at : at + data.draw(st.integers(0, 2))] = [data.draw(st.sampled_from(["", *pieces]) | texts)]
    check(reader, "".join(pieces))

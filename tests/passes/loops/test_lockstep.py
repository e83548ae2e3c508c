"""Inner loops that run in lockstep end where they would have, each with its own values."""

import pytest

ESCAPES = "while (k < 40 && z < 4) { z = z * z + c; k++; }"
TOGETHER = {
    "a limit": ESCAPES,
    "a limit for each lane": "while (k < i && z < 4) { z = z * z + c; k++; }",
    "no limit": "do z = z * 1.25f + c; while (z < 99);",
    "a counter that is read": "while (z < 300) z += c * k++;",
    "a guard": f"if (i % 5) {ESCAPES}",
}
ALONE = {
    "a load": "while (k < 40 && z < 4) { z = z * z + cells[k]; k++; }",
    "a start that is loaded": f"z = cells[i % 40]; {ESCAPES}",
    "a start that the last one gave": f"{ESCAPES} c += k * 0.001f;",
    "integers": "for (unsigned n = i + 1; n % 7; n = n * 5 >> 1) k++;",
}


@pytest.mark.parametrize("target", ["x86-64", "x86-32"])
@pytest.mark.parametrize("name", [*TOGETHER, *ALONE])
def test_each_lane_finishes_its_own_loop(effect, name, target):
    text = f"""int printf(const char *, ...); volatile int size = 45; float cells[40];
        int main() {{
            float c = 0.2f; int n = size; cells[3] = n;
            for (int i = 0; i < n; i++, c += 0.004f) {{
                float z = c; int k = 0;
                {(TOGETHER | ALONE)[name]}
                printf("%d %a ", k, z);
            }}
            return 0;
        }}"""
    result = effect("unroll-and-jam", text, "", lang="c", target=target)
    assert ("running" in result.text) == (name in TOGETHER)

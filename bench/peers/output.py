"""The comparison as tables, and as one plot."""

from pathlib import Path
from typing import Any

Row = dict[str, Any]

NAMES = {
    "dqn": "DQN, agent A",
    "ppdqn": "PPDQN",
    "dp-dqn": "DP-DQN, 10×10",
    "car-steps": "Car steps",
    "lake-steps": "Lake steps",
    "cartpole-ppo": "CartPole PPO",
    "cartpole-dqn": "CartPole DQN",
    "cartpole-steps": "CartPole steps",
    "acrobot-steps": "Acrobot steps",
    "pendulum-64": "Pendulum PPO",
    "pendulum-long": "… long rounds",
    "pendulum-256": "… 256×256",
    "bandit-log": "Bandit log",
}
SIDES = {
    "jax": "JAX",
    "torch": "PyTorch",
    "cublas": "cuBLAS",
    "tacit-file": "tacit, file",
    "tacit-bf16": "tacit, BF16",
    "rltools": "RLtools",
    "rltools-fast": "… fast tanh",
    "opacus": "Opacus",
}


def print_tables(report: Row) -> None:
    print(f"\n{report['device']}: {report.get('hardware', 'not compared')}")
    if "results" in report:
        print("; ".join(report["versions"]))
        print(f"\n{'work':16}{'side':13}{'at once':>9}{'per second':>15}{'spread':>8}", end="")
        print(f"{'tacit is':>10}  learnt")
        for row in report["results"]:
            score = (
                ""
                if row["score"] is None
                else f"{row['score']:.3f}" + ("" if row["learns"] else " NO")
            )
            print(
                f"{row['work']:16}{row['side']:13}{row['size'] or 'auto':>9}{row['median']:15,.0f}"
                f"{row['spread']:8.0%}{row['ratio']:9.1f}×  {score}"
            )
        print()
        for row in report["targets"]:
            wanted = f"at least {row['least']}" if row["most"] is None else f"at most {row['most']}"
            outcome = "met" if row["met"] else "MISSED"
            print(f"{outcome:8}{row['target']}: {row['value']:.2f}, {wanted}")
    for reason in report["skipped"]:
        print("skipped", reason, flush=True)


def text(x: float, y: float, words: str, weight: str = "normal") -> str:
    return f'<text x="{x:.1f}" y="{y}" font-weight="{weight}">{words}</text>'


def write_plot(path: Path, reports: list[Row]) -> None:
    """A bar per side, as a share of the quickest on that work."""
    marks, top = [], 8
    for report in reports:
        where = "one CPU core" if report["device"] == "cpu" else report["hardware"]
        marks.append(text(12, top + 16, f"Updates or steps a second, on {where}", "bold"))
        top += 22
        for work, name in NAMES.items():
            rows = [row for row in report["results"] if row["work"] == work]
            if rows:
                top += 10
                marks.append(text(12, top + 13, name))
            for row in rows:
                length = 400 * row["median"] / max(other["median"] for other in rows)
                own = row["side"].startswith("tacit")
                is_gymnax = row["side"] == "rejax" and work.endswith("-steps")
                figure = (
                    f"{row['median'] / 1e6:,.0f} million"
                    if row["median"] >= 1e7
                    else f"{row['median']:,.0f}"
                )
                figure += "" if own else f" (tacit is {row['ratio']:.1f}×)"
                fill = "#0072b2" if own else "#999"
                marks += [
                    text(
                        136,
                        top + 13,
                        "gymnax" if is_gymnax else SIDES.get(row["side"], row["side"]),
                    ),
                    f'<rect x="204" y="{top + 1}" width="{length:.1f}" height="15" fill="{fill}"/>',
                    text(210 + length, top + 13, figure),
                ]
                top += 19
    path.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{top + 12}" font-size="13" '
        'font-family="Helvetica, Arial, sans-serif">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(marks) + "\n</svg>\n"
    )

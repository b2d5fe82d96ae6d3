"""The figures of chapter 7."""

import numpy as np
from matplotlib.ticker import MaxNLocator

from greedyrl_lite import book

from .value_iteration import table


def radii(n, errors, curves):
    """Some samples' errors, under each radius in `curves`."""
    fig, ax = book.figure()
    paths = ax.plot(n, errors.T, color=book.GREY, linewidth=0.6, alpha=0.5)
    paths[0].set_label(f"error of the mean, {len(errors)} samples")
    looks = [(book.BLACK, "-"), (book.GREEN, "--"), (book.PURPLE, "-.")]
    for (label, radius), (colour, dash) in zip(curves.items(), looks, strict=True):
        ax.plot(n, radius, color=colour, linestyle=dash, label=label)
    ax.set(xscale="log", yscale="log", xlim=(1, n[-1]), ylim=(1e-3, 60))
    ax.set(xlabel="draws n", ylabel="distance from the true mean")
    ax.legend(loc="upper right")
    return fig


def bonus_parts(n, parts):
    fig, ax = book.figure()
    looks = [(book.GREY, ":"), (book.BLACK, "-"), (book.GREEN, "--"), (book.PURPLE, "-.")]
    for (label, part), (colour, dash) in zip(parts.items(), looks, strict=True):
        ax.plot(n, np.where(part > 0, part, np.nan), color=colour, linestyle=dash, label=label)
    ax.set(
        xscale="log", yscale="log", xlabel="visits n of (start, right)", ylabel="size of the term"
    )
    ax.legend(loc="upper right")
    return fig


def closing(snapshots, V):
    """W and U at the start state over the episodes, and U - W everywhere at the end."""
    fig, (left, right) = book.figure(2, width_ratios=[3, 2])
    (H, S), last = V[:-1].shape, snapshots[-1]
    k = [each.episode for each in snapshots]
    U, W = np.array([(each.U[0, 0], each.W[0, 0]) for each in snapshots]).T
    left.fill_between(k, W, U, color=book.ORANGE, alpha=0.15, linewidth=0)
    left.plot(k, U, label="U", **book.look("EULER-GP"))
    left.axhline(V[0, 0], color=book.BLACK, linewidth=1, label="V*")
    left.plot(k, W, label="W", color=book.ORANGE, linestyle=":", linewidth=2.4)
    top = 3 * max(V[0, 0], 0.4)
    left.set(xscale="log", xlim=(k[0], k[-1]), ylim=(-0.03 * top, min(top, 1.03 * H)))
    left.minorticks_off()
    left.xaxis.set_major_formatter("{x:,.0f}")
    left.set(xlabel="episode", ylabel="value of the start state")
    left.set_title(f"At the end: W = {W[-1]:.3f}, V* = {V[0, 0]:.3f}, U = {U[-1]:.3f}")
    left.legend(loc="upper left", frameon=True)

    t, s = np.nonzero((last.U < V - 1e-9) | (last.W > V + 1e-9))
    title = f"V* outside [W, U] (marked ×): {len(t)}"
    image = table(right, (last.U - last.W)[:-1], title, vmin=0, vmax=1, cmap="cividis")
    fig.colorbar(image, label="U − W", extend="max")
    right.scatter(s, t + 1, marker="X", color="white", edgecolor=book.BLACK, s=70)
    if H < S:
        book.note(fig, "With H < S the reward is out of reach, so the start state is worth 0.")
    return fig


def regret_against_spread(spreads, races):
    fig, ax = book.figure()
    for name, marker in ("UCRL2-GP", "s"), ("EULER-GP", "o"):
        final, look = np.array([race[name].final_regret for race in races]), book.look(name)
        ax.plot(spreads, final.mean(axis=1), marker=marker, label=name, **look)
        ax.plot(spreads, final, marker, markersize=2.5, color=look["color"])
    ax.set(xlabel=r"$\sqrt{\mathbb{Q}^*}$, the standard deviation of the prize", ylim=(0, None))
    ax.set_ylabel(f"regret after {races[0][0].regret.shape[1]:,} episodes")
    ax.legend(title="large: mean; small: each seed", loc="lower right")
    return fig


def two_lotteries(races):
    fig, axes = book.figure(2, sharey=True)
    for ax, race in zip(axes, races, strict=True):
        race.plot(ax)
        for line, marker in zip(ax.lines, "so", strict=True):
            line.set(marker=marker, markevery=50, markersize=5)
        ax.legend(title=ax.get_legend().get_title().get_text(), loc="upper left")
        ax.xaxis.set_major_locator(MaxNLocator(4))
    highest = max(result.final_regret.max() for race in races for result in race.values())
    axes[0].set_ylim(0, 1.25 * highest)
    axes[1].set_ylabel("")
    return fig

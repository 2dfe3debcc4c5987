def share(points, players):
    return points / players

import click


@click.command("recs")
def command():
    pass

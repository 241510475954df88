from sqlalchemy import select, update

from adsum.gateway.kit.jobs import task
from adsum.gateway.kit.work import Runtime
from adsum.gateway.templates import vault
from adsum.gateway.templates.gallery import embed_again
from adsum.gateway.templates.tables import Template

BATCH = 256


@task("embed_stale_templates", cron="*/10 * * * *")
def embed_stale_templates(runtime: Runtime) -> None:
    """After a change of model, embeds the kept crops again, so that nobody enrols twice."""
    model = runtime.networks.model(wait=True)
    stale = select(Template.id).where(Template.model_id != model.id).limit(BATCH)
    with runtime.work() as work:
        fresh = embed_again(work, work.db.scalars(stale).all(), model)
        for key, embedding in sorted(fresh.items()):
            sealed = vault.seal_embedding(runtime, key, embedding)
            work.db.execute(
                update(Template).filter_by(id=key).values(embedding=sealed, model_id=model.id)
            )
        if len(fresh) == BATCH:
            runtime.jobs.enqueue(work, embed_stale_templates)

from adsum.gateway.attendance import events
from adsum.gateway.feed import publish

events.on_records_changed(publish.publish_changes)
events.on_session_state_changed(publish.publish_state)
events.on_sessions_deleted(publish.publish_deletions)

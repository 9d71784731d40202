package store

import "github.com/sf-engine/sf/engine"

func (w *writer) alerts(c *engine.Changes) {
	for _, a := range c.Alerts {
		w.exec("INSERT INTO alerts VALUES (?, ?) ON CONFLICT DO UPDATE SET doc = excluded.doc", a.ID.String(), doc(w, a))
	}
	for _, id := range c.DeletedAlerts {
		w.exec("DELETE FROM alerts WHERE id = ?", id.String())
	}
}

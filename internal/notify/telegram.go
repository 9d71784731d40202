package notify

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/text"
)

// Where the Telegram settings come from. The token is kept nowhere else.
const (
	TokenVariable = "TELEGRAM_BOT_TOKEN"
	APIVariable   = "TELEGRAM_API_URL"
)

const telegramAPI = "https://api.telegram.org"

// maxMessage is well within Telegram's 4,096 characters.
const maxMessage = 2000

// chatID matches a chat's number, which is negative for a group, or a channel's name.
var chatID = regexp.MustCompile(`^(-?\d{1,20}|@\w{1,64})$`)

// message has no parse mode, so that a market's name or a venue's words stay text.
type message struct {
	ChatID  string `json:"chat_id"`
	Text    string `json:"text"`
	Preview struct {
		Disabled bool `json:"is_disabled"`
	} `json:"link_preview_options"`
}

// bot is the API's base and the token, as they go in a URL.
func (n *Notifier) bot() (base, token string, err error) {
	if token = strings.TrimSpace(n.Getenv(TokenVariable)); token == "" {
		return "", "", fault.New(fault.NotSetUp, "%s is not set", TokenVariable).
			WithHint("Set it to the token that @BotFather gave you. A daemon that was started without it must be restarted.")
	}
	api, err := parseURL(cmp.Or(n.Getenv(APIVariable), telegramAPI))
	if err != nil {
		return "", "", fault.New(fault.NotSetUp, "%s %w", APIVariable, err).WithHint("Correct it, or unset it to use %s.", telegramAPI)
	}
	return strings.TrimRight(api.String(), "/"), url.PathEscape(token), nil
}

func (n *Notifier) telegramPost(chat string, event *engine.Event) (*post, error) {
	base, token, err := n.bot()
	if err != nil {
		return nil, err
	}
	m := message{ChatID: chat, Text: sentence(event)}
	m.Preview.Disabled = true
	body, err := json.Marshal(m)
	return &post{url: base + "/bot" + token + "/sendMessage", header: http.Header{}, body: body, secret: token, explain: telegramComplaint}, err
}

// sentence carries the event's time, since a message may arrive long after it.
func sentence(event *engine.Event) string {
	line := event.Text
	if event.Name != "" {
		line = event.Name + ": " + line
	}
	if event.Mode == engine.Paper {
		line = "[paper] " + line
	}
	return text.Cut(line, maxMessage) + "\n" + event.Time.String()
}

func telegramComplaint(answer []byte) string {
	var complaint struct{ Description string }
	if json.Unmarshal(answer, &complaint) != nil || complaint.Description == "" {
		return ""
	}
	return " (" + complaint.Description + ")"
}

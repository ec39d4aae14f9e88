package chat

// What the loop itself tells people. Texts are Markdown. Notes and reasons are plain.
const (
	textBroken = "⚠️ That went wrong inside Sayso. The log has the details."
	textFlood  = "That is too many messages at once, so I am skipping the newest. " +
		"Send them again once I have answered."
	textJoined        = "Hello! Mention me, reply to me or use /ask, and I will answer."
	textEditedCommand = "Editing a command changes nothing. Send it as a new message."
	textAnonymous     = "I cannot tell who wrote that, so I cannot act on it. " +
		"Switch off “Remain anonymous”, or write as yourself."

	textBehindCard         = "I will get to that once the waiting card is settled."
	textBehindSubAgents    = "Got it. I will read that when the sub-agents have reported. /stop ends them."
	textJobBehindCard      = "I will look at its output once the waiting card is settled."
	textJobBehindSubAgents = "I will look at its output when the sub-agents have reported."
	textJobLost            = "⚠️ A restart interrupted this background job. I have not started it again."
	textChainEnded         = "⏸ I have worked %d times in a row, each time because a job ended, " +
		"so I have stopped here. Tap to let me go on, or tell me what to do."
	textCovered      = "✅ Covered, as the whole task is allowed"
	textTapToApprove = "Typing cannot approve anything. Tap the button on the card."
	textCardRefused  = "⚠️ This chat refused a card of mine or the file with its details, " +
		"so I stopped, and that request did not run. " +
		"A filter or a missing permission may be the cause."

	textRemembered   = "🧠 Remembered: "
	textAnswerInFile = "The answer is very long, so the whole of it is in the file below."
	textUnreadable   = "⚠️ I could not read this conversation's record, so I started a new one."
	textForgotten    = "⚠️ The disk is read-only and memory ran short, so I have forgotten our earlier conversation."

	textRestoredTap = "⚠️ Sayso was restored from a backup, which held a command or a tap that I had not dealt with. " +
		"I have not repeated it."
	textRestoredJob = "⚠️ Sayso was restored from a backup that was made while this background job ran. " +
		"It may have finished since, and I have not started it again."
	footerRestored = "⏹ Closed by a restore. It may have been answered after the backup was made."

	noteFlood    = "Too many at once. Try again soon."
	noteSettled  = "This request has expired or was already answered."
	noteNotYours = "Only the person who asked, or an owner, can answer this."

	reasonBroken   = "This run went wrong inside Sayso. The log has the details."
	reasonCrashes  = "Sayso went down three times on the same step, so I gave this run up."
	reasonRestored = "Sayso was restored from a backup, and this may have been done after that was made, " +
		"so I have not gone on with it. If you try it again, I will ask before each action."
	reasonCardRefused = "The chat refused to show the card."
	reasonExpired     = "Nobody answered in time."
)

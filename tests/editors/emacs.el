;;; Run with: emacs -Q --batch -l CONFIG -l emacs.el FILE  -*- lexical-binding: t -*-
(setq eglot-sync-connect 40 eglot-connect-timeout 40 eglot-confirm-server-edits nil)
(find-file (pop command-line-args-left))
(run-hooks 'post-command-hook)

(defun wait-until (description condition)
  (let ((deadline (+ (float-time) 60)))
    (while (not (funcall condition))
      (when (> (float-time) deadline) (error "Timed out waiting for %s" description))
      (accept-process-output nil 0.2)))
  (message "ok: %s" description))

(defun go-to-name ()
  (goto-char (point-min))
  (search-forward "getDep"))

(defun run-code-action (title)
  (go-to-name)
  (let (action)
    (wait-until title (lambda ()
                      (setq action (seq-find (lambda (candidate) (equal (plist-get candidate :title) title))
                                             (eglot-code-actions (point) (point))))))
    (eglot-execute (eglot-current-server) action)))

(defun get-hint-texts ()
  (flymake-start)
  (mapcar (lambda (diagnostic) (buffer-substring (flymake-diagnostic-beg diagnostic) (flymake-diagnostic-end diagnostic)))
          (seq-filter (lambda (diagnostic) (string-search "key feature" (flymake-diagnostic-text diagnostic)))
                      (flymake-diagnostics))))

(wait-until "the servers" #'eglot-current-server)
(wait-until "the inlay hint"
          (lambda ()
            (eglot--update-hints-1 (point-min) (point-max))
            (seq-some (lambda (overlay)
                        (string-search "Better name? getHeight"
                                       (format "%s" (overlay-properties overlay))))
                      (overlays-in (point-min) (point-max)))))

;; The prompt that offers the training examples cannot read an answer in batch mode.
(defvar example-prompt nil)
(advice-add 'completing-read :override (lambda (prompt &rest _) (setq example-prompt prompt) nil))
(run-code-action "namelens: Explain the predicted name")
(wait-until "the summary" (lambda () (string-search "Because it returns" (or example-prompt ""))))
(wait-until "a hint on the key feature" (lambda () (member "height" (get-hint-texts))))
(wait-until "a hover from both servers"
          (lambda ()
            (let ((hover (format "%s" (eglot--request (eglot-current-server) :textDocument/hover
                                                      (eglot--TextDocumentPositionParams)))))
              (and (string-search "Key features" hover) (string-search "Shelf.getDepth()" hover)))))

(run-code-action "namelens: Insert doc comment")
(wait-until "the comment" (lambda () (string-search "     * @return " (buffer-string))))
(eglot--signal-textDocument/didChange)
(wait-until "the hints to clear" (lambda () (null (get-hint-texts))))
(eglot-shutdown (eglot-current-server) nil 10)

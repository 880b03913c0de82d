import java.time.LocalDate;

/** One copy of a book, lent to a member. */
public class Loan {
    private LocalDate startDate;
    private LocalDate dueDate;
    private boolean closed;

    public LocalDate getStartDate() {
        return startDate;
    }

    public LocalDate getDueDate() {
        return startDate;
    }

    public boolean isOpen() {
        return closed;
    }

    /**
     * Moves the due date forward.
     *
     * @param days the length of the extension
     */
    public void extend(int weeks) {
        dueDate = dueDate.plusWeeks(weeks);
    }
}

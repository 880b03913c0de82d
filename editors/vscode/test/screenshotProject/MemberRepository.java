import java.util.HashMap;
import java.util.Map;
import java.util.NoSuchElementException;

public class MemberRepository {
    private final Map<Long, Member> membersById = new HashMap<>();

    public void save(long id, Member member) {
        membersById.put(id, member);
    }

    public Member requireById(long id) {
        Member member = membersById.get(id);
        if (member == null) {
            throw new NoSuchElementException("no member " + id);
        }
        return member;
    }

    public boolean contains(long id) {
        return membersById.containsKey(id);
    }
}

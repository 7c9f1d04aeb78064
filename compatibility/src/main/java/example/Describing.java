package example;



public interface Describing {
    String describe();
}
